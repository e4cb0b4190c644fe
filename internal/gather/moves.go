package gather

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// withArrivals returns the previous revision with the objects that move here, as the release that had them last shipped them.
// That release may have run first, so its older revisions count too.
func (r Reader) withArrivals(
	ctx context.Context, request Request, siblings Siblings, records map[string]*state.Record, input facts.Input,
) (map[object.Ref]*object.Object, error) {
	arrivals := input.Arrivals()
	if len(arrivals) == 0 {
		return input.History.Previous, nil
	}
	previous := map[object.Ref]*object.Object{}
	maps.Copy(previous, input.History.Previous)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		rec, isSibling := records[name], name != request.Release.Name && siblings.mayInclude(name)
		for age, revision := range appliedRevisions(rec) {
			wanted := slices.DeleteFunc(object.SortedRefs(arrivals), func(ref object.Ref) bool {
				if input.Snapshot.Live[ref] == nil {
					// A Job that left before the last change does not move: it is shipped anew.
					return !isSibling || age > 1 || !hasRun(rec, revision, ref)
				}
				return arrivals[ref] != name && (arrivals[ref] != "" || !siblings.mayInclude(name))
			})
			if len(wanted) == 0 {
				continue
			}
			release, err := state.Get[record.Release](ctx, r.Store(request), name, revision.Content)
			if errors.Is(err, state.ErrDamaged) {
				break // Every key that someone else owns then counts as a hand edit, which loses nothing.
			} else if err != nil {
				return nil, fmt.Errorf("reading release %s, from which %s may move here: %w", name, wanted[0], err)
			}
			release.Teach(r.Redactor)
			shipped := release.Objects(input.Snapshot.APIs)
			for _, ref := range wanted {
				if o := shipped[ref]; o != nil && !object.IsHook(o) {
					r.Redactor.Learn(o)
					previous[ref] = o
					delete(arrivals, ref)
				}
			}
		}
	}
	return previous, nil
}

// appliedRevisions returns the effective revision and the earlier ones that have succeeded, the newest first.
func appliedRevisions(rec *state.Record) (revisions []record.Revision) {
	effective := rec.Effective()
	for _, revision := range slices.Backward(rec.Revisions) {
		if revision.Number == effective.Number || (revision.Number < effective.Number && revision.Outcome.Status == record.Succeeded) {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

// hasRun reports whether a Job, if the revision has it, is known to have succeeded.
func hasRun(rec *state.Record, revision record.Revision, job object.Ref) bool {
	entry, listed := rec.Inventory[job]
	succeeded := revision.Outcome.Status == record.Succeeded || (listed && entry.Digest != "")
	return succeeded && !entry.Pending && rec.Outcome.Status != record.Uninstalled
}
