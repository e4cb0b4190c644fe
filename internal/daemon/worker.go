package daemon

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

const (
	firstRetry   = time.Second
	longestRetry = 5 * time.Minute
	// debounce lets a burst of changes cost one pass.
	debounce = 100 * time.Millisecond
)

// reconciler runs one pass.
type reconciler func(*worker, context.Context, Wanted) outcome

// worker runs the passes over one release, one at a time.
type worker struct {
	*Daemon
	name      string
	installer *rollout.Installer
	stop      context.CancelCauseFunc
	// queue only ever holds the release's name.
	queue        workqueue.TypedRateLimitingInterface[string]
	watches      *watches
	contest      contest
	lastFailure  string
	lastFindings check.Findings
	// lastRendering is why the chart did not render, or nil.
	lastRendering error
	// summaryIsClear means that the release's summary is known not to say that it cannot be applied.
	summaryIsClear bool

	mu     sync.Mutex
	wanted Wanted
	// identity tells one wanted content from another.
	identity string
	// changed asks for a pass, unless a failure is being backed off. Urgent asks for one in any case.
	changed, urgent bool
	// cancel is nil between passes.
	cancel context.CancelCauseFunc
	// notReady is nil once the wanted content is proven.
	notReady error
	// waiting means that the pass in progress has written, and waits.
	waiting bool
	// deleted holds the release's objects that were seen to go, and not to come back.
	deleted map[object.Ref]bool
	// undone holds the objects that the last pass deleted as it failed.
	undone []string
}

func (d *Daemon) startWorker(ctx context.Context, name string, reconcile reconciler) *worker {
	backOff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, longestRetry)
	w := &worker{
		Daemon: d, name: name, queue: workqueue.NewTypedRateLimitingQueue(backOff),
		notReady: errors.New("no pass has finished yet"), deleted: map[object.Ref]bool{},
	}
	w.installer = new(*d.installer)
	w.installer.Report = w.report
	ctx, w.stop = context.WithCancelCause(ctx)
	context.AfterFunc(ctx, w.queue.ShutDown)
	w.watches = newWatches(ctx, w)
	d.metrics.ready.WithLabelValues(name).Set(0)
	d.running.Go(func() { w.run(ctx, reconcile) })
	return w
}

// run takes passes from the queue until ctx ends.
func (w *worker) run(ctx context.Context, reconcile reconciler) {
	for {
		if _, shutDown := w.queue.Get(); shutDown || ctx.Err() != nil {
			return
		}
		if backOff := w.attempt(ctx, reconcile); backOff {
			w.queue.AddRateLimited(w.name)
		} else {
			w.queue.Forget(w.name)
		}
		w.queue.Done(w.name)
		w.update(func() { w.cancel, w.waiting = nil, false })
		// A daemon at rest allocates too little for the runtime to give a pass's memory back soon.
		debug.FreeOSMemory()
	}
}

// update makes a change under the lock, and then applies the scheduling rules.
func (w *worker) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	// A failed pass's own writes come back as changes, so those must not end its back-off.
	due := w.urgent || (w.changed && w.queue.NumRequeues(w.name) == 0)
	switch {
	case w.waiting && len(w.deleted) > 0:
		// A pass that still writes is spared: the deletion may be its own, in a replace.
		w.supersede(fmt.Errorf("%s was deleted", object.SortedRefs(w.deleted)[0]))
	case w.cancel == nil && (due || w.othersDeleted()):
		w.queue.AddAfter(w.name, debounce) // This replaces a retry that is due later.
	}
}

func (w *worker) enqueue()          { w.update(func() { w.changed = true }) }
func (w *worker) enqueueUrgent()    { w.update(func() { w.urgent = true }) }
func (w *worker) restart(why error) { w.update(func() { w.supersede(why) }) }

// supersede cancels the pass in progress, and asks for another at once. It needs mu.
func (w *worker) supersede(why error) {
	if w.urgent = true; w.cancel != nil {
		w.cancel(fmt.Errorf("superseded: %w", why))
	}
}

// identityOf tells one wanted content from another.
func identityOf(wanted Wanted) string {
	request := wanted.Request
	steering := fmt.Sprint(request.Options, request.SkipChecks, request.MaxObjectSize, request.Timeout, request.RollBack, wanted.Err != nil)
	if request.Chart != nil {
		// Until a revision is stored, each rendering has other generated values.
		return request.Chart.Identity() + steering
	}
	desired, _ := facts.Resolve(request.Release, object.APIs{})
	return facts.Digest(desired) + facts.RulesDigest(request.Release) + steering
}

// want takes a fresh reading of the release. A new one cancels the pass in progress.
func (w *worker) want(wanted Wanted) {
	identity := identityOf(wanted)
	w.update(func() {
		w.changed = true
		if errors.Is(wanted.Err, source.ErrUnavailable) && w.identity != "" && w.wanted.Err == nil {
			return // One failed download must not cancel an upgrade to what was read before.
		}
		if identity != w.identity {
			w.setReady(errors.New("the config is not yet installed and proven"))
			w.supersede(errors.New("the config changed"))
		}
		w.wanted, w.identity = wanted, identity
	})
}

// attempt runs one pass, and reports whether to back off.
func (w *worker) attempt(ctx context.Context, reconcile reconciler) bool {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.mu.Lock()
	w.cancel, w.changed, w.urgent = cancel, false, false
	clear(w.deleted)
	wanted, identity := w.wanted, w.identity
	w.mu.Unlock()
	w.contest.keepFor(identity)
	outcome := reconcile(w, ctx, wanted)
	if ctx.Err() != nil {
		return false
	}
	w.mu.Lock()
	// A result says nothing about a config that came while the pass was ending.
	healed := identity == w.identity && outcome.notReady == nil && w.notReady != nil
	if identity == w.identity {
		w.setReady(outcome.notReady)
	}
	w.mu.Unlock()
	if healed {
		w.wakeDependants()
	}
	return outcome.backOff
}

// setReady needs mu.
func (w *worker) setReady(problem error) {
	w.notReady = problem
	w.metrics.ready.WithLabelValues(w.name).Set(number(problem == nil))
}

// wakeDependants retries those that this release has held back.
func (w *worker) wakeDependants() {
	for _, other := range w.allWorkers() {
		other.update(func() {
			other.urgent = other.urgent || slices.Contains(other.wanted.Request.Release.DependsOn, w.name)
		})
	}
}

// problem says why the release is not ready, or returns nil.
func (w *worker) problem() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.notReady
}

// report logs a pass's event. A pass that waits is no proof, and must not sit beside a deleted object.
func (w *worker) report(event apply.Event) {
	if event.Stage == plan.Preflight && event.Text == "probing" {
		return
	}
	w.log.Report(event)
	if event.Kind == apply.Waiting && !event.Stage.Before(plan.Endpoints) {
		w.update(func() {
			w.setReady(fmt.Errorf("waiting for %s: %s", event.Subject, event.Text))
			w.waiting = w.cancel != nil
		})
	}
}

// sawDeletion notes that an object of the release went, or with false that it is back.
func (w *worker) sawDeletion(ref object.Ref, gone bool) {
	w.update(func() {
		if delete(w.deleted, ref); gone {
			w.deleted[ref] = true
		}
	})
}

// forgetOwnDeletions notes what a pass has put back. Taking that for drift would end every back-off at once.
func (w *worker) forgetOwnDeletions(result *rollout.Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.undone = nil
	for _, change := range result.Changes {
		if change.Action == plan.PutBack || (result.Err != nil && change.Action == plan.Delete) {
			w.undone = append(w.undone, change.Object)
		}
	}
}

// othersDeleted needs mu.
func (w *worker) othersDeleted() bool {
	return slices.ContainsFunc(object.SortedRefs(w.deleted), func(ref object.Ref) bool {
		return !slices.Contains(w.undone, ref.String())
	})
}
