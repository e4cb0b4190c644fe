package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// DefaultTimeout bounds a pass, together with the grace period of the pods that must go.
const DefaultTimeout = 5 * time.Minute

// TimeLimit is a deadline that can move, since the default depends on the plan.
type TimeLimit struct {
	Started time.Time
	// Cancel ends the work early.
	Cancel context.CancelCauseFunc

	given time.Duration
	grace atomic.Int64
	timer *time.Timer
}

// LimitTime returns a context that ends with ErrTimeout. Zero is the default timeout.
func LimitTime(ctx context.Context, given time.Duration) (context.Context, *TimeLimit) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := &TimeLimit{Started: time.Now(), Cancel: cancel, given: given}
	limit.timer = time.AfterFunc(cmp.Or(given, DefaultTimeout), func() {
		cancel(fmt.Errorf("%w after %s", ErrTimeout, time.Since(limit.Started).Round(time.Second)))
	})
	return context.WithValue(ctx, limitKey{}, limit), limit
}

type limitKey struct{}

// TimeLeft returns how long a context of LimitTime still has.
func TimeLeft(ctx context.Context) time.Duration {
	limit, isLimited := ctx.Value(limitKey{}).(*TimeLimit)
	if !isLimited {
		return DefaultTimeout
	}
	return max(cmp.Or(limit.given, DefaultTimeout)+time.Duration(limit.grace.Load())-time.Since(limit.Started), 0)
}

// Allow adds a grace period to the default. A timeout that the user gave stands.
func (l *TimeLimit) Allow(grace time.Duration) {
	if l.given == 0 && grace > 0 {
		l.grace.Store(int64(grace))
		l.timer.Reset(DefaultTimeout + grace - time.Since(l.Started))
	}
}

// Stop frees the timer.
func (l *TimeLimit) Stop() {
	l.timer.Stop()
	l.Cancel(nil)
}
