package rollout

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
)

// timeLimit is a deadline that can move, since the default depends on the plan.
type timeLimit struct {
	started time.Time
	given   time.Duration
	timer   *time.Timer
	cancel  context.CancelCauseFunc
}

func limitTime(ctx context.Context, given time.Duration) (context.Context, *timeLimit) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := &timeLimit{started: time.Now(), given: given, cancel: cancel}
	limit.timer = time.AfterFunc(cmp.Or(given, DefaultTimeout), func() {
		cancel(fmt.Errorf("%w after %s", cluster.ErrTimeout, time.Since(limit.started).Round(time.Second)))
	})
	return ctx, limit
}

// allow adds a grace period to the default. A timeout that the user gave stands.
func (l *timeLimit) allow(grace time.Duration) {
	if l.given == 0 && grace > 0 {
		l.timer.Reset(DefaultTimeout + grace - time.Since(l.started))
	}
}

func (l *timeLimit) stop() {
	l.timer.Stop()
	l.cancel(nil)
}
