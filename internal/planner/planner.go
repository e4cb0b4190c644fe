// Package planner makes plans. It is pure: the same input gives the same plan, and it has no client and no clock.
//
// A plan comes from four phases. Each is a package below this one, and makes a new value from that of the phase before:
//
//	facts   what is known: each object in its three forms, the release's webhooks and their servers
//	decide  what happens to each object, hook and server
//	order   in which stage and turn
//	steps   the plan
//
// Each phase has a Target for every object, which holds that of the phase before and adds to it.
package planner

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/planner/steps"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// Planner is Apply, Rollback, Repair or Uninstall, with its options.
type Planner func(facts.Input) (*plan.Plan, *Analysis)

// Analysis is how a plan came about: it holds the order, which holds the decisions, which hold the facts.
// Checks and reports read it. The executor gets only the plan.
type Analysis struct {
	*order.Order
	Cycles []outage.Cycle
	// Losses is the verdict on the plan, which must not run if it has any.
	Losses []plan.Loss
	// Needs is what must be read or tried before the plan is final.
	Needs Needs
}

// ApplyOptions steer an install, an upgrade or a rollback.
type ApplyOptions struct {
	Strategy plan.Strategy
	// Force replaces an unchanged revision too.
	Force bool
	// Adopt ends the hold of Helm or of a stopped operator.
	Adopt           bool
	CreateNamespace bool
	AllowMassPrune  bool
	MigrateStorage  bool
	// Contested are fields that another controller keeps rewriting. Their drift causes no write.
	Contested map[object.Ref][]string
}

// Apply plans how to make the cluster match a release.
func Apply(options ApplyOptions) Planner { return rollOut(options, decide.Apply) }

// Rollback plans how to make the cluster match a stored revision again.
func Rollback(options ApplyOptions) Planner { return rollOut(options, decide.Rollback) }

func rollOut(options ApplyOptions, decisionsFor func(*facts.Facts, decide.Options) *decide.Decisions) Planner {
	return func(input facts.Input) (*plan.Plan, *Analysis) {
		known := facts.ForApply(input, options.CreateNamespace)
		decided := decisionsFor(known, decide.Options{
			Strategy: options.Strategy, Force: options.Force, Adopt: options.Adopt,
			MigrateStorage: options.MigrateStorage, Contested: options.Contested,
		})
		ordered := order.Apply(decided)
		p := steps.Apply(ordered)
		return p, analyse(ordered, p)
	}
}

// RepairOptions steer a repair.
type RepairOptions struct {
	CreateNamespace bool
	// KeepsValues leaves even a caBundle as it is.
	KeepsValues bool
}

// Repair plans the smallest cure for a deadlock: it creates what is missing, and changes nothing that exists.
func Repair(options RepairOptions) Planner {
	return func(input facts.Input) (*plan.Plan, *Analysis) {
		ordered := order.Repair(decide.Repair(facts.ForRepair(input, options.CreateNamespace), !options.KeepsValues))
		p := steps.Repair(ordered)
		return p, analyse(ordered, p)
	}
}

// UninstallOptions steer an uninstall.
type UninstallOptions struct {
	// Purge also deletes CRDs, their resources, Namespaces and volumes.
	Purge bool
}

// Uninstall plans the removal of everything in the inventory. The input's only desired objects are delete hooks.
func Uninstall(options UninstallOptions) Planner {
	purpose := safety.Uninstall
	if options.Purge {
		purpose = safety.Purge
	}
	return func(input facts.Input) (*plan.Plan, *Analysis) {
		ordered := order.Uninstall(decide.Uninstall(facts.ForUninstall(input, options.Purge), purpose))
		p := steps.Uninstall(ordered)
		losses, lookups := Verdict(ordered.Decisions, p)
		return p, &Analysis{Order: ordered, Losses: losses, Needs: Needs{Lookups: untried(ordered, lookups)}}
	}
}

// Nothing returns an empty plan, for a run that stops before it has any facts.
func Nothing(release record.Release) (*plan.Plan, *Analysis) {
	known := &facts.Facts{Input: facts.Input{Release: release}}
	return &plan.Plan{Release: release.Name}, &Analysis{Order: &order.Order{Decisions: &decide.Decisions{Facts: known}}}
}

func analyse(o *order.Order, p *plan.Plan) *Analysis {
	losses, lookups := Verdict(o.Decisions, p)
	return &Analysis{Order: o, Cycles: o.Cycles(o.Graph()), Losses: losses, Needs: needsOf(o, p, untried(o, lookups))}
}
