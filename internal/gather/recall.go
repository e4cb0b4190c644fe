package gather

import (
	"context"

	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// A stored revision can stand in for input that has not changed, which spares its parsing. It may only show that there is
// nothing to do. What is written always comes from the input, so the right to edit the state gives no say in an apply.

// Recall starts the reads of a release's snapshot. The channel gets the current revision if that was decoded from the same
// input as the request's, and is then closed. Any failure is left to the pass.
func (r Reader) Recall(ctx context.Context, request Request) <-chan record.Release {
	recalled, name := make(chan record.Release, 1), request.Release.Name
	ctx, giveUp := context.WithCancel(ctx)
	r = r.sharing()
	r.Client.Trouble = func(error) { giveUp() }
	go func() { _, _ = r.Client.Discover(ctx) }()
	go func() { _, _ = r.Client.Version(ctx) }()
	go func() {
		defer close(recalled)
		store := r.Store(request)
		records, _ := store.Records(ctx)
		rec := records[name]
		if rec == nil {
			return
		}
		go r.Client.ReadAhead(ctx, name, rec.Inventory)
		current := rec.Revision(rec.Current)
		if current == nil || current.Input == "" || current.Input != request.Release.InputDigest {
			return
		}
		if release, err := state.Get[record.Release](ctx, store, name, current.Content); err == nil && release.Name == name {
			recalled <- release
		}
	}()
	return recalled
}
