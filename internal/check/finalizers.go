package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

// Orphans names the objects of a kind that keep finalizers when their controller goes.
func Orphans(a *planner.Analysis, kind Abandoned, objects []*object.Object) Findings {
	var orphans Tally
	for _, live := range objects {
		orphans.Add(object.RefOf(live), orphaned(a, kind, live)...)
	}
	return orphans.findings(func(ref object.Ref, finalizers string) Finding {
		return Finding{FinalizerOrphaned, Warning, ref.String(),
			fmt.Sprintf("it stays with the finalizer %s, and %s, which may be what removes that, goes",
				finalizers, kind.Controller),
			"delete it while the controller runs; afterwards a delete hangs until the finalizer is removed by hand"}
	})
}

// OrphansUnknown tells of the kinds that could not be listed; errs has an entry for each kind, which may be nil.
// Others' kinds share one note, since the least role has no right to list them.
func OrphansUnknown(kinds []Abandoned, errs []error) (findings Findings) {
	var others []string
	for n, kind := range kinds {
		switch name := kind.Resource.GroupResource().String(); {
		case errs[n] == nil:
		case kind.Own:
			findings = append(findings, Finding{NotChecked, Warning, kind.Resource.Kind,
				fmt.Sprintf("not checked for finalizers of %s, which goes: %v", kind.Controller, errs[n]),
				"make list on " + name + " work for this user"})
		default:
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		findings = append(findings, Finding{NotChecked, Note, "",
			"not checked for finalizers of the workloads that go: " + abridged(others),
			"run it as a user who may list those in all namespaces"})
	}
	return findings
}
