package state

import (
	"context"
	"fmt"
	"sync"
)

// turns holds a channel with room for one for each Lease.
// All passes of a process have one identity, so the Lease alone would let them all in.
var turns sync.Map

// takeTurn waits until no other pass of this process has or wants a Lease. Done may be called again.
func takeTurn(ctx context.Context, lease string, waiting func(holder string)) (done func(), waited bool, err error) {
	stored, _ := turns.LoadOrStore(lease, make(chan struct{}, 1))
	turn, _ := stored.(chan struct{})
	done = sync.OnceFunc(func() { <-turn })
	select {
	case turn <- struct{}{}:
		return done, false, nil
	default:
	}
	waiting(Identity())
	select {
	case turn <- struct{}{}:
		return done, true, nil
	case <-ctx.Done():
		return nil, true, fmt.Errorf("%w: another run holds the lock: %s", context.Cause(ctx), Identity())
	}
}
