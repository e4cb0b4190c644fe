package rollout

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// A stored revision can stand in for input that has not changed, which spares its parsing. It may only show that there is
// nothing to do. What is written always comes from the input, so the right to edit the state gives no say in an apply.

// Recall starts the reads of a release's snapshot. The channel gets the current revision if that was decoded from the same
// input as the request's, and is then closed. Any failure is left to the pass.
func (i *Installer) Recall(ctx context.Context, request Request) <-chan plan.Release {
	recalled, name := make(chan plan.Release, 1), request.Release.Name
	ctx, giveUp := context.WithCancel(ctx)
	i = i.sharing()
	i.Client.Trouble = func(error) { giveUp() }
	go func() { _, _ = i.Client.Discover(ctx) }()
	go func() { _, _ = i.Client.Version(ctx) }()
	go func() {
		defer close(recalled)
		store := i.store(request)
		records, _ := store.Records(ctx)
		record := records[name]
		if record == nil {
			return
		}
		go i.Client.ReadAhead(ctx, name, record.Inventory)
		current := record.Revision(record.Current)
		if current == nil || current.Input == "" || current.Input != request.Release.InputDigest {
			return
		}
		if release, err := state.Get[plan.Release](ctx, store, name, current.Content); err == nil && release.Name == name {
			recalled <- release
		}
	}()
	return recalled
}

// plan calls the pass's planner. If a recalled revision leaves anything to do, the input is decoded after all.
func (p *pass) plan(ctx context.Context) (*Preview, error) {
	preview, err := p.planner(ctx, p.request)
	decode := p.request.Decode
	if decode == nil || err != nil || (!preview.Plan.Stores && !preview.Findings.Has(check.Error)) {
		return preview, err
	}
	recalled := p.request.Release
	if p.request, err = decode(p.request); err != nil {
		return nil, err
	}
	// A second plan would wait once more for each webhook that hangs.
	if p.request.Decode = nil; isStoredAs(p.request.Release, recalled) {
		return preview, nil
	}
	return p.planner(ctx, p.request)
}

// isStoredAs reports whether a stored revision holds all of a release.
func isStoredAs(release, stored plan.Release) bool {
	encoded, err := json.Marshal(release)
	storedEncoded, _ := json.Marshal(stored)
	return err == nil && len(release.Stepwise) == 0 && bytes.Equal(encoded, storedEncoded)
}
