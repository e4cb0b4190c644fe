package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// readsLast is how long a shared read counts as the present state.
const readsLast = 10 * time.Second

// Reads lets the passes of one command share what each would read the same: discovery, records and lists.
// Once it has ended, each pass reads for itself. All reads end together, so that no list is older than its reader's record.
type Reads struct {
	mu      sync.Mutex
	results map[string]*sharedRead
	began   time.Time
	ended   chan struct{}
	// releases are those of the command, if it has said so.
	releases []string
}

type sharedRead struct {
	done  chan struct{}
	value any
	err   error
}

// NewReads returns reads that last from the first one on.
func NewReads() *Reads { return &Reads{results: map[string]*sharedRead{}, ended: make(chan struct{})} }

// End must come before the first write of any pass. Reads may be nil.
func (r *Reads) End() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.results != nil {
		r.results = nil
		close(r.ended)
	}
}

// Cover names the command's releases, so that one list can serve them all. It must precede the first read. Reads may be nil.
func (r *Reads) Cover(releases []string) {
	if r != nil {
		r.releases = releases
	}
}

// HaveLasted reports whether all that was read so far still counts as the present state. Reads may be nil.
func (r *Reads) HaveLasted() bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.results != nil && time.Since(r.began) <= readsLast
}

// join returns nil once sharing has ended, and whether the caller is the one to read.
func (r *Reads) join(key string) (result *sharedRead, first bool) {
	if r == nil {
		return nil, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.began.IsZero() {
		r.began = time.Now()
	}
	if r.results == nil || time.Since(r.began) > readsLast {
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
	// Each pass retries for itself, so that it can name the cause when its time is over.
	sharing.reads, sharing.Trouble = reads, func(err error) {
		reads.End()
		c.Trouble(err)
	}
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
		// Any other failure may be this caller's alone.
		if result.value, result.err = value, err; err != nil && !LacksRight(err) {
			c.reads.End()
		}
		return value, err
	}
	select {
	case <-result.done:
		if result.err == nil || LacksRight(result.err) {
			return result.value.(T), result.err
		}
	case <-c.reads.ended:
	case <-ctx.Done():
	}
	return read()
}

// ReadAhead makes those reads of a snapshot that need only the release's record, so that they overlap the work on its input.
func (c *Client) ReadAhead(ctx context.Context, release string, inventory map[object.Ref]record.Entry) {
	var reading sync.WaitGroup
	// The snapshot meets any error again, and reports it.
	reading.Go(func() { _, _ = c.List(ctx, Namespaces, "", "") })
	reading.Go(func() { _, _ = c.WebhookConfigurations(ctx) })
	for ref := range inventory {
		if ref.Is(object.CRD) {
			c.outlines(ctx, release)
			break
		}
	}
	reading.Wait()
}
