package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrTimeout is the cause of a context that ran out of time.
var ErrTimeout = errors.New("timed out")

// Wait describes something to wait for.
type Wait struct {
	// Check reads the cluster and says what is still awaited, or returns "".
	Check func(context.Context) (string, error)
	// Scopes hold the objects whose change makes Check worth another call.
	Scopes []Scope
	// Every is the time between calls when nothing changes. Zero means a backstop of a few seconds.
	Every time.Duration
	// Objects is how many objects Check reads. More of them make it rarer, so that a wait's cost grows only with its length.
	Objects int
	// Report is told each result of Check.
	Report func(pending string)
}

const (
	backstop = 3 * time.Second
	// settle lets a burst of changes cost one check.
	settle = 20 * time.Millisecond
	// perObject is what each object adds to the time between two checks.
	perObject = 4 * time.Millisecond
)

// Await returns once Check is satisfied. Watches only wake it: each decision rests on a direct read,
// so a stale cache or a cut watch can never end a wait early.
func (c *Client) Await(ctx context.Context, w Wait) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if w.Every == 0 {
		w.Every = backstop
	}
	leastPause := max(settle, min(time.Duration(w.Objects)*perObject, backstop))
	changed, last := make(chan struct{}, 1), ""
	for {
		started := time.Now()
		pending, err := w.Check(ctx)
		if (err != nil && (ctx.Err() == nil || last == "")) || (err == nil && pending == "") {
			return err
		}
		if last == "" {
			for _, scope := range w.Scopes {
				c.watch(watching, scope, changed)
			}
		}
		if err == nil {
			last = pending
			w.Report(pending)
		}
		rested := time.After(max(leastPause, min(time.Since(started), w.Every)/2))
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(w.Every):
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %s", context.Cause(ctx), last)
		case <-rested:
		}
	}
}
