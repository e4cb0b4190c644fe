package decide

import (
	"cmp"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// Teardown is the deletion of a release's objects before they are made anew, or for good.
type Teardown struct {
	// Due means that the run deletes what it may, and Happens that there is something to delete or to wait for.
	Due, Happens bool
	// Workloads are those whose pods must be gone before the teardown goes on.
	Workloads map[object.Ref]*object.Object
	// State is what the record says of the teardown at the start of the run.
	State string
}

func isTeardownDue(f *facts.Facts, options Options) bool {
	if options.Strategy != plan.Replacing || f.History.TornDown == f.Digest {
		return false
	}
	// With another revision torn down, whatever runs now is that revision's.
	return options.Force || f.History.Installed != f.Digest || f.History.TornDown != ""
}

func withTeardown(f *facts.Facts, t Target) Target {
	if t.Live == nil || t.Sharing != Own || t.Action == plan.Postpone {
		return t
	}
	t, answer := t.mayDelete(f, safety.Teardown)
	t.Doubt, t.TornDown = doubtOf(answer), answer.Yes()
	if t.TornDown {
		return t.asNew(plan.Create, "replaced")
	}
	return t
}

// teardownOf is for the strategy replace.
func teardownOf(f *facts.Facts, targets []*Target, removals Removals, due bool) Teardown {
	deletes := slices.ContainsFunc(targets, func(t *Target) bool { return t.TornDown }) ||
		slices.ContainsFunc(removals.Dropped, Dropped.deletesWorkload)
	if due && (deletes || f.History.TornDown == record.TearingDown) {
		return Teardown{Due: true, Happens: true, Workloads: stoppingWorkloads(f, targets, removals), State: record.TearingDown}
	}
	return Teardown{Due: due, State: f.Digest}
}

// stoppingWorkloads also has those that should exist and do not, since a killed run may have deleted one whose pods still stop.
func stoppingWorkloads(f *facts.Facts, targets []*Target, removals Removals) map[object.Ref]*object.Object {
	gone := map[object.Ref]*object.Object{}
	for ref, previous := range f.History.Previous {
		if f.Snapshot.Live[ref] == nil {
			gone[ref] = previous
		}
	}
	for _, t := range targets {
		if t.Live == nil || t.TornDown {
			gone[t.Ref] = cmp.Or(t.Live, t.Object)
		}
	}
	for _, dropped := range removals.Dropped {
		if dropped.Action == plan.Delete {
			gone[dropped.Ref] = dropped.Live
		}
	}
	maps.DeleteFunc(gone, func(ref object.Ref, _ *object.Object) bool { return !ref.IsWorkload() })
	return gone
}
