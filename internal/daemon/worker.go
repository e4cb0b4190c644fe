package daemon

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

const (
	firstRetry   = time.Second
	longestRetry = 5 * time.Minute
	// gather lets a burst of changes cost one pass.
	gather = 100 * time.Millisecond
)

// worker runs the passes over one release, one at a time.
type worker struct {
	*Daemon
	name      string
	installer *rollout.Installer
	stop      context.CancelCauseFunc
	// changed asks for a pass, unless a failure is being backed off. Urgent asks for one in any case.
	changed, urgent chan struct{}
	// deletion asks for one if the deletion was not a failed pass's own.
	deletion    chan struct{}
	undone      []string
	watches     *watches
	contest     contest
	lastFailure string

	mu     sync.Mutex
	wanted Wanted
	// identity tells one wanted content from another.
	identity string
	cancel   context.CancelCauseFunc
	// notReady is nil once the wanted content is proven.
	notReady error
	// waiting means that the pass in progress has written, and waits.
	waiting bool
	// deleted holds the release's objects that were seen to go, and not to come back.
	deleted map[object.Ref]bool
}

func (d *Daemon) startWorker(ctx context.Context, name string) *worker {
	w := &worker{
		Daemon: d, name: name, changed: make(chan struct{}, 1), urgent: make(chan struct{}, 1), deletion: make(chan struct{}, 1),
		notReady: errors.New("no pass has finished yet"), deleted: map[object.Ref]bool{},
	}
	w.installer = &rollout.Installer{Client: d.installer.Client, Redactor: d.installer.Redactor, Report: w.report}
	ctx, w.stop = context.WithCancelCause(ctx)
	w.watches = newWatches(ctx, w)
	d.metrics.ready.WithLabelValues(name).Set(0)
	d.running.Go(func() { w.loop(ctx) })
	return w
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// want takes a fresh reading of the release. A new one cancels the pass in progress.
func (w *worker) want(wanted Wanted) {
	w.mu.Lock()
	if errors.Is(wanted.Err, source.ErrUnavailable) && w.identity != "" && w.wanted.Err == nil {
		wanted = w.wanted // One failed download must not cancel an upgrade to what was read before.
	}
	w.mu.Unlock()
	request := wanted.Request
	desired, _ := plan.Resolve(request.Release, plan.APIs{})
	identity := fmt.Sprint(plan.Digest(desired), plan.RulesDigest(request.Release), request.Options, request.Timeout, request.RollbackOnFailure, wanted.Err != nil)
	w.mu.Lock()
	isNew := identity != w.identity
	if w.wanted, w.identity = wanted, identity; isNew {
		w.setReady(errors.New("the config is not yet installed and proven"))
	}
	w.mu.Unlock()
	if isNew {
		w.restart(errors.New("the config changed"))
	} else {
		signal(w.changed)
	}
}

// restart cancels the pass in progress, and asks for another at once.
func (w *worker) restart(why error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancel != nil {
		w.cancel(fmt.Errorf("superseded: %w", why))
	}
	signal(w.urgent)
}

func (w *worker) loop(ctx context.Context) {
	var retry <-chan time.Time
	var changed chan struct{}
	for delay := firstRetry; ; {
		select {
		case <-ctx.Done():
			return
		case <-w.urgent:
		case <-w.deletion:
			if !w.othersDeleted() {
				continue
			}
		case <-changed:
		case <-retry:
		}
		time.Sleep(gather)
		// A failed pass's own writes come back as changes, so those must not end its back-off.
		if backOff := w.attempt(ctx); backOff {
			retry, changed, delay = time.After(wait.Jitter(delay, 0.2)), nil, min(2*delay, longestRetry)
		} else {
			retry, changed, delay = nil, w.changed, firstRetry
		}
		// A daemon at rest allocates too little for the runtime to give a pass's memory back soon.
		debug.FreeOSMemory()
	}
}

// attempt runs one pass, and reports whether to back off.
func (w *worker) attempt(ctx context.Context) bool {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.mu.Lock()
	for _, channel := range []chan struct{}{w.urgent, w.changed} {
		select {
		case <-channel:
		default:
		}
	}
	w.cancel, w.waiting = cancel, false
	clear(w.deleted)
	wanted, identity := w.wanted, w.identity
	w.mu.Unlock()
	if identity == "" {
		return false
	}
	w.contest.keepFor(identity)
	outcome := w.reconcile(ctx, wanted)
	if ctx.Err() != nil {
		return false
	}
	w.mu.Lock()
	// A result says nothing about a config that came while the pass was ending.
	healed := identity == w.identity && outcome.notReady == nil && w.notReady != nil
	if identity == w.identity {
		w.setReady(outcome.notReady)
	}
	w.waiting = false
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
		if slices.Contains(other.dependencies(), w.name) {
			signal(other.urgent)
		}
	}
}

func (w *worker) dependencies() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.wanted.Request.Release.DependsOn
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
	if event.Kind != apply.Waiting || event.Stage.Before(plan.EndpointsUp) {
		return
	}
	w.mu.Lock()
	w.setReady(fmt.Errorf("waiting for %s: %s", event.Subject, event.Text))
	w.waiting = true
	w.mu.Unlock()
	w.interruptForDeleted()
}

// sawDeletion notes that an object of the release went, or with false that it is back.
func (w *worker) sawDeletion(ref object.Ref, gone bool) {
	w.mu.Lock()
	if delete(w.deleted, ref); gone {
		w.deleted[ref] = true
		signal(w.deletion)
	}
	w.mu.Unlock()
	w.interruptForDeleted()
}

// interruptForDeleted spares a pass that is still writing: the deletion may be its own, in a replace.
func (w *worker) interruptForDeleted() {
	w.mu.Lock()
	deleted, waiting := object.SortedRefs(w.deleted), w.waiting
	w.mu.Unlock()
	if waiting && len(deleted) > 0 {
		w.restart(fmt.Errorf("%s was deleted", deleted[0]))
	}
}

// forgetOwnDeletions notes what a pass has put back. Taking that for drift would end every back-off at once.
func (w *worker) forgetOwnDeletions(result *rollout.Result) {
	w.undone = nil
	for _, change := range result.Changes {
		if change.Action == rollout.PutBack || (result.Err != nil && change.Action == plan.Delete) {
			w.undone = append(w.undone, change.Object)
		}
	}
}

func (w *worker) othersDeleted() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(object.SortedRefs(w.deleted), func(ref object.Ref) bool { return !slices.Contains(w.undone, ref.String()) })
}
