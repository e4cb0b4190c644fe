package apiserver

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

type startWatch func(context.Context, metav1.ListOptions) (watch.Interface, error)

// pause lies between two rounds of a stand-in, so that one round takes in a burst of changes.
const pause = 100 * time.Millisecond

// onChange runs a round after each change that the watches see, and again after a round that fails.
// Polling in a dozen tests at once would take most of the API server's time.
func (e *Env) onChange(name string, watches []startWatch, round func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	due := make(chan struct{}, 1)
	wake := func() {
		select {
		case due <- struct{}{}:
		default:
		}
	}
	var running sync.WaitGroup
	for _, start := range watches {
		running.Go(func() { wait.UntilWithContext(ctx, func(ctx context.Context) { follow(ctx, start, wake) }, pause) })
	}
	running.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			select {
			case <-due:
			case <-ctx.Done():
				return
			}
			// The log explains a test that waits in vain.
			if err := round(ctx); err != nil && ctx.Err() == nil {
				e.Log(name+":", err)
				wake()
			}
		}, pause)
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	e.Cleanup(stop)
	return stop
}

// follow returns when the watch ends.
func follow(ctx context.Context, start startWatch, wake func()) {
	// The cache of a server that has just started may lag, so the watch takes it as it is.
	events, err := start(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return
	}
	defer events.Stop()
	wake() // Something may have gone while there was no watch.
	for range events.ResultChan() {
		wake()
	}
}
