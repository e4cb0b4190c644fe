package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// inheritArrivals adds to the previous revision the objects that move here, as the release that had them last shipped them.
// That release may have run first, so its older revisions count too.
func (i *Installer) inheritArrivals(ctx context.Context, request Request, records map[string]*state.Record, input *plan.Input) error {
	arrivals := input.Arrivals()
	if input.History.Previous == nil && len(arrivals) > 0 {
		input.History.Previous = map[object.Ref]*object.Object{}
	}
	for _, name := range slices.Sorted(maps.Keys(records)) {
		record, isSibling := records[name], name != request.Release.Name && request.Siblings.mayInclude(name)
		for age, revision := range appliedRevisions(record) {
			wanted := slices.DeleteFunc(object.SortedRefs(arrivals), func(ref object.Ref) bool {
				if input.Snapshot.Live[ref] == nil {
					// A Job that left before the last change does not move: it is shipped anew.
					return !isSibling || age > 1 || !hasRun(record, revision, ref)
				}
				return arrivals[ref] != name && (arrivals[ref] != "" || !request.Siblings.mayInclude(name))
			})
			if len(wanted) == 0 {
				continue
			}
			release, err := state.Get[plan.Release](ctx, i.store(request), name, revision.Content)
			if errors.Is(err, state.ErrDamaged) {
				break // Every key that someone else owns then counts as a hand edit, which loses nothing.
			} else if err != nil {
				return fmt.Errorf("reading release %s, from which %s may move here: %w", name, wanted[0], err)
			}
			release.Teach(i.Redactor)
			shipped := release.Objects(input.Snapshot.APIs)
			for _, ref := range wanted {
				if o := shipped[ref]; o != nil && !object.IsHook(o) {
					i.Redactor.Learn(o)
					input.History.Previous[ref] = o
					delete(arrivals, ref)
				}
			}
		}
	}
	return nil
}

// appliedRevisions returns the effective revision and the earlier ones that have succeeded, the newest first.
func appliedRevisions(record *state.Record) (revisions []state.Revision) {
	effective := record.Effective()
	for _, revision := range slices.Backward(record.Revisions) {
		if revision.Number == effective.Number || (revision.Number < effective.Number && revision.Outcome.Status == state.Succeeded) {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

// hasRun reports whether a Job, if the revision has it, is known to have succeeded.
func hasRun(record *state.Record, revision state.Revision, job object.Ref) bool {
	entry, listed := record.Inventory[job]
	succeeded := revision.Outcome.Status == state.Succeeded || (listed && entry.Digest != "")
	return succeeded && !entry.Pending && record.Outcome.Status != state.Uninstalled
}
