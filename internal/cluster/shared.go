package cluster

import (
	"context"
	"sync"
	"time"
)

// readsLast is how long a shared read counts as the present state.
const readsLast = 10 * time.Second

// Reads lets the passes of one command share what each would read the same: discovery, records and lists.
// Once it has ended, each pass reads for itself. Its zero value is ready.
type Reads struct {
	mu      sync.Mutex
	results map[string]*sharedRead
	began   time.Time
	ended   bool
}

type sharedRead struct {
	done  chan struct{}
	value any
	err   error
}

// End must come before the first write of any pass. Reads may be nil.
func (r *Reads) End() {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ended, r.results = true, nil
	}
}

// join returns nil once sharing has ended, and whether the caller is the one to read.
func (r *Reads) join(key string) (result *sharedRead, first bool) {
	if r == nil {
		return nil, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.began.IsZero() {
		r.began, r.results = time.Now(), map[string]*sharedRead{}
	}
	if r.ended || time.Since(r.began) > readsLast {
		return nil, false
	}
	if first = r.results[key] == nil; first {
		r.results[key] = &sharedRead{done: make(chan struct{})}
	}
	return r.results[key], first
}

// Sharing returns a client that shares reads, which may be nil. It is for a snapshot, and never for a wait.
func (c *Client) Sharing(reads *Reads) *Client {
	sharing := *c
	sharing.reads = reads
	return &sharing
}

// Shared returns the result of read, or that of an earlier read with the same key. Nobody may change it.
func Shared[T any](ctx context.Context, c *Client, key string, read func() (T, error)) (value T, err error) {
	result, first := c.reads.join(key)
	switch {
	case result == nil:
		return read()
	case first:
		defer close(result.done)
		value, err = read()
		// The failure may be this caller's alone. All end together, so that no list is older than its reader's record.
		if result.value, result.err = value, err; err != nil && !LacksRight(err) {
			c.reads.End()
		}
		return value, err
	}
	select {
	case <-ctx.Done():
		return value, context.Cause(ctx)
	case <-result.done:
	}
	if result.err != nil && !LacksRight(result.err) {
		return read()
	}
	return result.value.(T), result.err
}
