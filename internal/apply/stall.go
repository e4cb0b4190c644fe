package apply

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// stallTime is how long a pod may stay as it is, beyond the delays of its probes, before it counts as waiting for a post hook.
const stallTime = 15 * time.Second

// watchStalls starts the post hooks once a pod stalls. It ends with the run.
func (e *Executor) watchStalls() {
	e.background.start(func(ctx context.Context) error {
		w := stallWatch{Executor: e, since: map[types.UID]time.Time{}}
		wait := cluster.Wait{Every: 2 * time.Second, Report: func(string) {}, Check: w.check}
		if err := e.Client.Await(ctx, wait); ctx.Err() != nil {
			return nil //nolint:nilerr // The run has ended without a stall.
		} else if err != nil {
			return err
		}
		hooks := e.plan.When(plan.PodsStall)
		if !e.hookRuns.hasBegun(hooks[0]) {
			e.Progress.Notice("starting the post hooks now, since %s, and may be waiting for them", w.stalled)
		}
		return e.runWaves(ctx, hooks)
	})
}

type stallWatch struct {
	*Executor
	// since is when each pod was first seen to stall. Stalled describes the one that has lasted.
	since   map[types.UID]time.Time
	stalled string
}

func (w *stallWatch) check(ctx context.Context) (string, error) {
	for _, workloads := range groupBy(w.plan.MayStall, func(ref object.Ref) string { return ref.Namespace }) {
		pods, err := w.Client.Pods(ctx, workloads[0].Namespace, "")
		if err != nil {
			return "", err
		}
		for _, pod := range object.PodsOf(pods, workloads...) {
			switch allowance, stalls := health.Stalls(&pod); {
			case !stalls:
				delete(w.since, pod.UID)
			case w.since[pod.UID].IsZero():
				w.since[pod.UID] = time.Now()
			case time.Since(w.since[pod.UID]) > stallTime+allowance:
				w.stalled = "pod " + pod.Name + " does not get Ready"
				return "", nil
			}
		}
	}
	return "a pod that stalls", nil
}

// hookRuns carries out each step on a hook once, whether its stage or a stall comes to it first. Its zero value is ready.
type hookRuns struct{ results sync.Map }

type hookKey struct {
	action plan.Action
	object object.Ref
	phase  string
}

func keyOf(step plan.Step) hookKey { return hookKey{step.Action, step.Object, step.Hook.Phase} }

func (h *hookRuns) hasBegun(step plan.Step) bool {
	_, begun := h.results.Load(keyOf(step))
	return begun
}

// once leaves a failure to the first caller, so that it is reported once.
func (h *hookRuns) once(step plan.Step, work func() error) error {
	result, isSecond := h.results.LoadOrStore(keyOf(step), sync.OnceValue(work))
	err := result.(func() error)()
	if err != nil && isSecond {
		return errSibling
	}
	return err
}
