package planner

import (
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

// Needs is what a planner wants read or tried before its plan is final. With each answer in the snapshot, it plans again.
// What is asked later rests on what is asked first, so only the first sort that is open is named.
type Needs struct {
	// Lookups, User and Probes come first.
	Lookups []safety.Lookup
	User    bool
	Probes  bool
	// Surroundings are read once the probes have shown which servers are down.
	Surroundings bool
	// Updates are the writes whose dry-run decides how they are made. The results go into Snapshot.DryRuns.
	Updates []*order.Target
	// Validation asks for a dry-run of each of Analysis.Writes. The results go into Snapshot.Validated.
	Validation bool
}

// Reads reports whether something must be read or probed.
func (n Needs) Reads() bool { return len(n.Lookups) > 0 || n.User || n.Probes }

// untried returns the open lookups of the decisions and of the verdict.
func untried(o *order.Order, ofVerdict []safety.Lookup) []safety.Lookup {
	return o.Safety.Untried(append(o.Lookups(), ofVerdict...))
}

func needsOf(o *order.Order, p *plan.Plan, lookups []safety.Lookup) Needs {
	// A teardown must spare the objects from which the user has its rights.
	needs := Needs{Lookups: lookups, User: o.Teardown.Due && o.Snapshot.User == nil, Probes: !o.Snapshot.Probed}
	if needs.Reads() {
		return needs
	}
	needs.Surroundings = o.Snapshot.Surroundings == nil && (len(o.DeadServers()) > 0 || o.History.Killed || o.MayCloseACycle())
	if needs.Surroundings {
		return needs
	}
	for _, t := range o.Targets {
		if _, tried := o.Snapshot.DryRuns[t.Ref]; !tried && o.DependsOnDryRun(t) && !o.DryRunIsBlocked(t) {
			needs.Updates = append(needs.Updates, t)
		}
	}
	needs.Validation = len(needs.Updates) == 0 && o.Snapshot.Validated == nil && p.Record != nil
	return needs
}
