package decide

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
)

// Removals say what becomes of the objects that the inventory has and the release lacks.
type Removals struct {
	// Purpose is that of the deletions.
	Purpose safety.Purpose
	Dropped []Dropped
	// Forgotten are inventory entries that need no step.
	Forgotten []object.Ref
	// Spared stay in the inventory, for a run that can read more.
	Spared []Spared
	// Lookups are what the decisions on all of them rest on.
	Lookups []safety.Lookup
}

// Dropped is an object that leaves the release.
type Dropped struct {
	Ref object.Ref
	// Live is nil if the object cannot be read.
	Live *object.Object
	// Action is Delete, Leave or Postpone.
	Action plan.Action
	Reason string
	// Heir is the release of the same config that ships the object now.
	Heir string
	// Loses means that only a purge may delete the object.
	Loses bool
	// Forgets is false in an uninstall, which needs its inventory to the end to know what calls its Services.
	Forgets bool
}

// Spared is an object that the run would have deleted, had it known what depends on it.
type Spared struct {
	Object object.Ref
	Why    string
}

func (d Dropped) deletesWorkload() bool { return d.Action == plan.Delete && d.Ref.IsWorkload() }

// DeletesController reports whether a long-running workload goes for good.
func (d Dropped) DeletesController() bool {
	return d.Action == plan.Delete && (d.Ref.KeepsPodsRunning() || d.Ref.Is(object.Pod))
}

// Deletes reports whether an object goes for good.
func (r Removals) Deletes(ref object.Ref) bool {
	return slices.ContainsFunc(r.Dropped, func(d Dropped) bool { return d.Ref == ref && d.Action == plan.Delete })
}

// IsUsedByController reports whether the pods of a controller that goes use an object. Its finalizer may then wait for those pods.
func (r Removals) IsUsedByController(ref object.Ref) bool {
	return slices.ContainsFunc(r.Dropped, func(d Dropped) bool {
		return d.DeletesController() &&
			(ref == object.NewRef(object.ServiceAccount, d.Ref.Namespace, object.ServiceAccountOf(d.Live)) || slices.Contains(object.Mounts(d.Live), ref))
	})
}

func prune(f *facts.Facts) Removals {
	r := Removals{Purpose: safety.Prune}
	for _, ref := range object.SortedRefs(f.History.Inventory) {
		live := f.Snapshot.Live[ref]
		switch reason, unreadable := f.Snapshot.Unreadable[ref]; {
		case f.Shipped(ref) != nil:
		case unreadable:
			r.Dropped = append(r.Dropped, Dropped{Ref: ref, Live: live, Action: plan.Postpone, Reason: reason})
		case !f.Holds(live):
			r.Forgotten = append(r.Forgotten, ref)
		default:
			answer := f.Safety.MayDelete(safety.Deletion{Purpose: safety.Prune, Live: live})
			r.Lookups = append(r.Lookups, answer.Needs...)
			if answer.Cause == safety.Unread {
				r.Spared = append(r.Spared, Spared{Object: ref, Why: answer.Why})
			} else {
				r.Dropped = append(r.Dropped, pruned(f, live, answer))
			}
		}
	}
	return r
}

// pruned plans for an object that is still called to go, so that the verdict refuses the whole run.
func pruned(f *facts.Facts, live *object.Object, answer safety.Answer) Dropped {
	dropped := Dropped{Ref: object.RefOf(live), Live: live, Action: plan.Delete, Reason: "no longer in the release", Forgets: true}
	if !answer.Yes() && answer.Cause != safety.Called {
		dropped.Action, dropped.Reason, dropped.Heir = plan.Leave, dropped.Reason+"; "+answer.Why, f.Siblings.HeirOf(dropped.Ref)
	}
	return dropped
}

// doubtOf returns "" unless something that was not read is all that stands against a deletion.
func doubtOf(answer safety.Answer) string {
	if answer.Cause == safety.Unread {
		return answer.Why
	}
	return ""
}

// Spared lists each object once that a prune, a teardown or a hook's policy would have deleted, had more been read.
func (d *Decisions) Spared() []Spared {
	spared := slices.Clone(d.Prune.Spared)
	add := func(ref object.Ref, doubt string) {
		if doubt != "" && !slices.ContainsFunc(spared, func(s Spared) bool { return s.Object == ref }) {
			spared = append(spared, Spared{Object: ref, Why: doubt})
		}
	}
	for _, t := range d.Targets {
		add(t.Ref, t.Doubt)
	}
	for _, h := range d.Hooks {
		add(h.Ref, h.Policy.Doubt)
	}
	return spared
}

// Lookups returns what the decisions rest on. They are final only once all of it has been tried.
func (d *Decisions) Lookups() []safety.Lookup {
	lookups := slices.Clone(d.Prune.Lookups)
	for _, t := range d.Targets {
		lookups = append(lookups, t.Lookups...)
	}
	for _, h := range d.Hooks {
		lookups = append(lookups, h.Policy.Lookups...)
	}
	return lookups
}
