package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Orphans names the objects of a kind that keep finalizers when their controller goes.
func Orphans(a *plan.Analysis, kind plan.Abandoned, objects []*object.Object) Findings {
	var orphans Tally
	for _, live := range objects {
		orphans.Add(object.RefOf(live), a.Orphaned(kind, live)...)
	}
	return orphans.findings(func(ref object.Ref, finalizers string) Finding {
		return Finding{FinalizerOrphaned, Warning, ref.String(),
			fmt.Sprintf("it stays with the finalizer %s, and %s, which may be what removes that, goes",
				finalizers, kind.Controller),
			"delete it while the controller runs; afterwards a delete hangs until the finalizer is removed by hand"}
	})
}

// OrphansUnknown is the finding for a kind that could not be listed.
// For another's kind it is a note, since the least role has no such right.
func OrphansUnknown(kind plan.Abandoned, err error) Finding {
	finding := Finding{NotChecked, Note, kind.Resource.Kind,
		fmt.Sprintf("not checked for finalizers of %s, which goes: %v", kind.Controller, err),
		"make list on " + kind.Resource.GroupResource().String() + " work for this user"}
	if kind.Own {
		finding.Severity = Warning
	}
	return finding
}
