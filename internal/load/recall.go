package load

import (
	"context"
	"time"

	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
)

// recallTimeout is how long a cluster that does not answer may hold up the report of bad input.
const recallTimeout = time.Second

// recall looks for the stored revisions of input that has not changed.
type recall struct{ timedOut bool }

// find also starts the release's reads, which then overlap its decoding. A nil recall finds nothing.
func (r *recall) find(ctx context.Context, l *Loader, request rollout.ApplyRequest) (release record.Release, found bool) {
	if r == nil || r.timedOut {
		return release, false
	}
	installer, err := l.Connect()
	if err != nil {
		return release, false
	}
	recalled := installer.Reader().Recall(ctx, request.Request)
	if request.Release.InputDigest == "" {
		return release, false
	}
	select {
	case release, found = <-recalled:
	case <-time.After(recallTimeout):
		r.timedOut = true
	}
	return release, found
}
