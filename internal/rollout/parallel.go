package rollout

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
)

// errSibling stops work whose neighbour has failed.
var errSibling = errors.New("another step failed")

// each works on items side by side, up to limit at once; a negative limit is none.
// The first error stops the others, and all errors of their own are returned.
func each[T any](ctx context.Context, limit int, items []T, work func(context.Context, T) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for n, item := range items {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if errs[n] = work(ctx, item); errs[n] != nil {
				cancel(errSibling)
			}
			return nil
		})
	}
	_ = group.Wait()
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil || errors.Is(err, errSibling) })
	if len(errs) == 0 {
		return context.Cause(ctx)
	}
	return object.JoinErrors(errs)
}

// all works on items side by side, and lets no error stop the others.
func all[T any](items []T, work func(T) error) error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(cluster.Parallelism)
	for n, item := range items {
		group.Go(func() error {
			errs[n] = work(item)
			return nil
		})
	}
	_ = group.Wait()
	return object.JoinErrors(errs)
}

// inBackground starts work, and returns a function that waits for its result. That is zero if the wait is cancelled.
func inBackground[T any](work func() T) func(context.Context) T {
	var result T
	done := make(chan struct{})
	go func() {
		defer close(done)
		result = work()
	}()
	return func(ctx context.Context) (none T) {
		select {
		case <-done:
			return result
		case <-ctx.Done():
			return none
		}
	}
}
