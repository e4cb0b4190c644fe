// Package watchdog decides when to repair a server with nobody there. It keeps copies of guarded ConfigMaps, and serves probes and metrics.
package watchdog

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/state"
)

// Settings are fixed for the life of a watchdog.
type Settings struct {
	Listen string
	// Interval is the time between two rounds of probes. After is how long a server must be down before it is repaired.
	Interval, After time.Duration
	// DryRun writes nothing, not even an Event.
	DryRun bool
}

// Watchdog probes all servers of a cluster. Several may run at once: each repair has its lock, and at rest none writes.
type Watchdog struct {
	Settings
	search  doctor.Search
	prober  *doctor.Prober
	store   *state.Store
	log     *report.Log
	metrics *metrics
	// probeFailure is nil while the last round has succeeded.
	probeFailure atomic.Pointer[error]

	// Only the loop in Run touches the rest.

	incidents map[object.Ref]*incident
	unsent    []*corev1.Event
	// warned holds the last warning about each subject, so that one which lasts is logged once.
	warned map[string]string
}

// New returns a watchdog that is not yet running.
func New(search doctor.Search, log *report.Log, settings Settings) *Watchdog {
	search.Unattended = true
	w := &Watchdog{
		Settings: settings, search: search, log: log, metrics: newMetrics(), incidents: map[object.Ref]*incident{}, warned: map[string]string{},
		prober: &doctor.Prober{Installer: search.Installer, Request: search.Settings.Request},
		store:  state.NewStore(search.Client, search.Settings.StateNamespace, "staged-installer-watchdog"),
	}
	w.probeFailure.Store(new(errors.New("no round of probes has ended yet")))
	return w
}

const (
	// leastPause keeps an endpoint that flaps from causing round after round.
	leastPause = 2 * time.Second
	// roundTimeout is enough for webhooks that hang, since they are probed side by side.
	roundTimeout = 2 * time.Minute
)

// Run returns once ctx has ended, and every repair has cleaned up.
func (w *Watchdog) Run(ctx context.Context) error {
	stop, err := report.Serve(ctx, w.Listen, w.log, w.metrics.registry, w.notReady)
	if err != nil {
		return err
	}
	defer stop()
	var curing sync.WaitGroup
	outcomes, endpoints := make(chan outcome), &endpointWatch{client: w.search.Client}
	ended := func(one outcome) {
		select {
		case outcomes <- one:
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		if round, probed := w.probe(ctx); probed {
			if due := w.note(round); len(due) > 0 {
				curing.Go(func() { w.cure(ctx, round, due, ended) })
			}
			w.keepCopies(ctx, round)
			endpoints.follow(ctx, round)
		}
		w.sendEvents(ctx)
		w.pause(ctx, outcomes, endpoints.changed)
	}
	curing.Wait()
	w.log.Info("stopped")
	return nil
}

func (w *Watchdog) probe(ctx context.Context) (doctor.Round, bool) {
	limited, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	round, err := w.prober.Probe(limited)
	if ctx.Err() != nil {
		return round, false
	}
	w.warn("the servers cannot be probed", err)
	if err != nil {
		w.probeFailure.Store(&err)
		return round, false
	}
	w.probeFailure.Store(nil)
	w.metrics.observe(round)
	return round, true
}

// pause ends at the next interval, when a repair is due or has ended, or when a server's endpoints change.
func (w *Watchdog) pause(ctx context.Context, outcomes <-chan outcome, changed <-chan struct{}) {
	next := w.Interval
	for _, open := range w.incidents {
		if !open.curing {
			next = min(next, time.Until(open.due))
		}
	}
	rested := time.After(min(leastPause, w.Interval))
	select {
	case <-ctx.Done():
	case ended := <-outcomes:
		w.conclude(ended)
	case <-changed:
	case <-time.After(next):
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-rested:
			return
		case ended := <-outcomes:
			w.conclude(ended)
		}
	}
}

func (w *Watchdog) notReady() error {
	if failure := w.probeFailure.Load(); failure != nil {
		return errors.New(w.search.Redactor.Redact((*failure).Error()))
	}
	return nil
}

// warn logs an error unless it is the last one about that subject. Nil forgets it.
func (w *Watchdog) warn(subject string, err error) {
	if err == nil {
		delete(w.warned, subject)
	} else if w.warned[subject] != err.Error() {
		w.warned[subject] = err.Error()
		w.log.Warn(subject, "error", err)
	}
}

// endpointWatch shows the start of most outages at once, so that --after counts from there and not from the next round.
type endpointWatch struct {
	client   *cluster.Client
	selector string
	stop     context.CancelFunc
	changed  <-chan struct{}
}

func (e *endpointWatch) follow(ctx context.Context, round doctor.Round) {
	var services []object.Ref
	for _, server := range round.Servers {
		if server.Service.Is(object.Service) {
			services = append(services, server.Service)
		}
	}
	selector := cluster.EndpointsOf(services)
	if e.stop != nil && selector == e.selector {
		return
	} else if e.stop != nil {
		e.stop()
	}
	ctx, e.stop = context.WithCancel(ctx)
	e.selector, e.changed = selector, e.client.Changes(ctx, cluster.Scope{Resource: cluster.EndpointSlices, Selector: selector})
}
