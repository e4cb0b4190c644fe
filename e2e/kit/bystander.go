//go:build linux

package kit

import (
	"context"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Repeat calls try in the background, with a pause between calls, until the returned function is called.
func (e *Env) Repeat(pause time.Duration, try func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		try()
		wait.Until(try, pause, ctx.Done())
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	e.Cleanup(stop)
	return stop
}

// Intrude keeps sending an invalid object as a second user, and fails the test if one is admitted.
func (e *Env) Intrude(manifest string) (stop func()) { return e.intrude(manifest, true) }

// IntrudeOnceArmed is Intrude for a webhook that may admit until its first refusal.
func (e *Env) IntrudeOnceArmed(manifest string) (stop func()) { return e.intrude(manifest, false) }

func (e *Env) intrude(manifest string, armed bool) (stop func()) {
	refused := false
	try := func() {
		if err := e.Try(manifest, metav1.DryRunAll); err == nil && (armed || refused) {
			e.Errorf("a second user's invalid write was admitted at %s", time.Now().Format(time.StampMilli))
		} else if err != nil && strings.Contains(err.Error(), "webhook") {
			refused = true
		}
	}
	halt := e.Repeat(20*time.Millisecond, try)
	return func() {
		e.Helper()
		halt()
		if try(); !refused {
			e.Error("no webhook ever saw the second user's writes")
		}
	}
}
