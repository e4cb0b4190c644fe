package apply

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
)

const unlimited = -1

// errSibling stops work whose neighbour has failed.
var errSibling = errors.New("another step failed")

func isOwnError(err error) bool { return err != nil && !errors.Is(err, errSibling) }

// each works on items side by side, up to limit at once.
// The first error stops the others, and all errors of their own are returned.
func each[T any](ctx context.Context, limit int, items []T, work func(context.Context, T) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for n, item := range items {
		group.Go(func() error {
			if ctx.Err() == nil {
				if errs[n] = work(ctx, item); errs[n] != nil {
					cancel(errSibling)
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	if errs = slices.DeleteFunc(errs, func(err error) bool { return !isOwnError(err) }); len(errs) == 0 {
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

// groupBy keeps the order of the items, and orders the groups by their first item.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		at, seen := index[keyOf(item)]
		if !seen {
			at, index[keyOf(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// background is work that goes on beside the stages. Its failure ends the run at once.
type background struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup
	mu      sync.Mutex
	errs    []error
}

func newBackground(ctx context.Context) (context.Context, *background) {
	b := &background{}
	b.ctx, b.cancel = context.WithCancelCause(ctx)
	return b.ctx, b
}

func (b *background) start(work func(context.Context) error) {
	b.running.Go(func() {
		if err := work(b.ctx); isOwnError(err) {
			b.cancel(errSibling)
			b.mu.Lock()
			defer b.mu.Unlock()
			b.errs = append(b.errs, err)
		}
	})
}

// stop ends the work, and joins its errors with that of the stages.
func (b *background) stop(stages error) error {
	b.cancel(errSibling)
	b.running.Wait()
	// An error that is only the run's own end adds nothing to a better one.
	bare := stages != nil && stages.Error() == context.Cause(b.ctx).Error()
	if len(b.errs) > 0 && (bare || !isOwnError(stages)) {
		stages = nil
	}
	return object.JoinErrors(append(b.errs, stages))
}

// syncSet is a set that is safe for concurrent use. Its zero value is empty.
type syncSet[K comparable] struct{ items sync.Map }

type refSet = syncSet[object.Ref]

// add reports whether the key is new.
func (s *syncSet[K]) add(key K) bool {
	_, had := s.items.LoadOrStore(key, true)
	return !had
}

func (s *syncSet[K]) has(key K) bool {
	_, has := s.items.Load(key)
	return has
}

// joinedReads gives those who ask for the same thing while it is being read the one result.
// Unlike cluster.Shared it keeps nothing, so a wait may use it. Its zero value is ready.
type joinedReads[T any] struct{ group singleflight.Group }

func (j *joinedReads[T]) do(key string, read func() (T, error)) (T, error) {
	result, err, _ := j.group.Do(key, func() (any, error) { return read() })
	return result.(T), err
}
