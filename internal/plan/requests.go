package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Needs is what a planner wants read or tried before its plan is final. With each answer in the snapshot, it plans again.
// What is asked later rests on what is asked first, so only the first sort that is open is named.
type Needs struct {
	// Lookups, User and Probes come first.
	Lookups []safety.Lookup
	User    bool
	Probes  bool
	// Questions decide how objects are written.
	Questions []Question
	// Trials tell whether the server takes those writes.
	Trials []Review
}

// Needs returns what the snapshot lacks.
func (a *Analysis) Needs() (needs Needs) {
	needs.Lookups = slices.SortedFunc(maps.Keys(a.lookups), safety.Lookup.Compare)
	needs.User, needs.Probes = tearsDown(a) && !a.Repairs && !a.uninstalls && a.Snapshot.User == nil, !a.uninstalls && !a.Snapshot.Probed
	if needs.Reads() {
		return needs
	}
	needs.Questions = slices.DeleteFunc(a.Questions(), func(question Question) bool {
		_, asked := a.Snapshot.Replies[object.RefOf(question.Send)]
		return asked
	})
	if len(needs.Questions) == 0 && a.Snapshot.Tried == nil && a.records {
		needs.Trials = a.Reviews()
	}
	return needs
}

// Reads reports whether something must be read or probed.
func (n Needs) Reads() bool { return len(n.Lookups) > 0 || n.User || n.Probes }
