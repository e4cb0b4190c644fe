package daemon

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

const (
	ms       = time.Millisecond
	passTime = time.Second
)

var (
	errFailed = errors.New("failed")
	settings  = object.NewRef(object.ConfigMap, "ns", "settings")
	waitEvent = apply.Event{Kind: apply.Waiting, Stage: plan.Endpoints, Subject: "a pod", Text: "not Ready"}
)

func newTestDaemon() *Daemon {
	redactor := &object.Redactor{}
	return &Daemon{
		installer: &rollout.Installer{Redactor: redactor}, log: report.NewLog(io.Discard, redactor),
		metrics: newMetrics(), workers: map[string]*worker{},
	}
}

// fakeRelease is a worker whose passes take passTime on a fake clock. The first one runs from 100 to 1100 ms.
type fakeRelease struct {
	*worker
	t    *testing.T
	zero time.Time

	lock     sync.Mutex
	failures int
	starts   []time.Duration
	causes   []string
}

// startFake starts a release whose first passes fail.
func startFake(t *testing.T, d *Daemon, name string, failures int, dependsOn ...string) *fakeRelease {
	f := &fakeRelease{t: t, zero: time.Now(), failures: failures}
	f.worker = d.startWorker(t.Context(), name, f.fakePass)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.workers[name] = f.worker
	f.want(Wanted{Request: rollout.ApplyRequest{Request: gather.Request{Release: record.Release{Name: name, DependsOn: dependsOn}}}})
	return f
}

func (f *fakeRelease) fakePass(_ *worker, ctx context.Context, _ Wanted) outcome {
	start := time.Since(f.zero)
	select {
	case <-ctx.Done():
	case <-time.After(passTime):
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	f.starts = append(f.starts, start)
	if ctx.Err() != nil {
		f.causes = append(f.causes, context.Cause(ctx).Error())
	}
	if f.failures--; f.failures >= 0 {
		return outcome{notReady: errFailed, backOff: true}
	}
	return outcome{}
}

func (f *fakeRelease) at(moment time.Duration) { time.Sleep(moment - time.Since(f.zero)) }

// check lets a day go by, and compares the starts of all passes and why any were cancelled.
func (f *fakeRelease) check(cause string, starts ...time.Duration) {
	f.t.Helper()
	time.Sleep(24 * time.Hour)
	f.lock.Lock()
	defer f.lock.Unlock()
	if diff := cmp.Diff(starts, f.starts, cmpopts.EquateEmpty()); diff != "" {
		f.t.Errorf("starts of the passes (-want +got):\n%s", diff)
	}
	if got := strings.Join(f.causes, "; "); got != cause {
		f.t.Errorf("cancelled with %q, want %q", got, cause)
	}
}

func TestWhenPassesRun(t *testing.T) {
	newConfig := Wanted{Request: rollout.ApplyRequest{Request: gather.Request{Timeout: time.Hour}}}
	for name, test := range map[string]struct {
		failures int
		script   func(*fakeRelease)
	}{
		"a release at rest gets no pass": {0, func(f *fakeRelease) {
			f.check("", 100*ms)
		}},
		"a burst of changes costs one pass": {0, func(f *fakeRelease) {
			for i := range time.Duration(9) {
				f.at(2000*ms + i*10*ms)
				f.enqueue()
			}
			f.check("", 100*ms, 2100*ms)
		}},
		"changes during a pass cost one more": {0, func(f *fakeRelease) {
			f.at(200 * ms)
			f.enqueue()
			f.at(1050 * ms)
			f.enqueue()
			f.check("", 100*ms, 1200*ms)
		}},
		"changes do not end a back-off": {1, func(f *fakeRelease) {
			f.at(500 * ms)
			f.enqueue()
			f.at(1500 * ms)
			f.enqueue()
			f.check("", 100*ms, 2100*ms)
		}},
		"a success resets the back-off": {2, func(f *fakeRelease) {
			f.at(10000 * ms)
			f.lock.Lock()
			f.failures = 1
			f.lock.Unlock()
			f.enqueue()
			f.check("", 100*ms, 2100*ms, 5100*ms, 10100*ms, 12100*ms)
		}},
		"an urgent request replaces the retry": {1, func(f *fakeRelease) {
			f.at(1200 * ms)
			f.enqueueUrgent()
			f.check("", 100*ms, 1300*ms)
		}},
		"an urgent request outlasts a failing pass": {1, func(f *fakeRelease) {
			f.at(500 * ms)
			f.enqueueUrgent()
			f.check("", 100*ms, 1200*ms)
		}},
		"a deletion ends a back-off": {1, func(f *fakeRelease) {
			f.at(1200 * ms)
			f.sawDeletion(settings, true)
			f.check("", 100*ms, 1300*ms)
		}},
		"a pass's own deletion does not": {1, func(f *fakeRelease) {
			f.at(500 * ms)
			f.sawDeletion(settings, true)
			putBack := apply.Change{Action: plan.PutBack, Object: settings.String()}
			f.forgetOwnDeletions(&rollout.Result{Changes: []apply.Change{putBack}})
			f.check("", 100*ms, 2100*ms)
		}},
		"a deletion spares a pass that writes, and cancels it once it waits": {0, func(f *fakeRelease) {
			f.at(200 * ms)
			f.sawDeletion(settings, true)
			f.at(500 * ms)
			f.report(waitEvent)
			f.check("superseded: ConfigMap/ns/settings was deleted", 100*ms, 600*ms)
		}},
		"an object that is back cancels nothing": {0, func(f *fakeRelease) {
			f.at(200 * ms)
			f.sawDeletion(settings, true)
			f.sawDeletion(settings, false)
			f.report(waitEvent)
			f.check("", 100*ms)
		}},
		"a new config cancels the pass": {0, func(f *fakeRelease) {
			f.at(500 * ms)
			f.want(newConfig)
			f.check("superseded: the config changed", 100*ms, 600*ms)
		}},
		"a new config ends a back-off": {1, func(f *fakeRelease) {
			f.at(1200 * ms)
			f.want(newConfig)
			f.check("", 100*ms, 1300*ms)
		}},
		"the same config waits for the pass": {0, func(f *fakeRelease) {
			f.at(500 * ms)
			f.want(f.wanted)
			f.check("", 100*ms, 1200*ms)
		}},
		"so does a failed download": {0, func(f *fakeRelease) {
			f.at(500 * ms)
			f.want(Wanted{Err: source.ErrUnavailable})
			f.check("", 100*ms, 1200*ms)
		}},
		"a stopped worker drops its retry": {1, func(f *fakeRelease) {
			f.at(1200 * ms)
			f.stop(nil)
			f.running.Wait()
			f.enqueueUrgent()
			f.check("", 100*ms)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test.script(startFake(t, newTestDaemon(), "a", test.failures)) })
		})
	}
}

func TestBackOffDoublesUpToFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses := []time.Duration{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}
		starts := []time.Duration{100 * ms}
		for i, seconds := range pauses {
			starts = append(starts, starts[i]+passTime+seconds*time.Second)
		}
		startFake(t, newTestDaemon(), "a", len(pauses)).check("", starts...)
	})
}

func TestHealedReleaseWakesOnlyItsDependants(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newTestDaemon()
		startFake(t, d, "base", 1)
		dependant, other := startFake(t, d, "dependant", 0, "base"), startFake(t, d, "other", 0)
		dependant.check("", 100*ms, 3200*ms)
		other.check("", 100*ms)
	})
}
