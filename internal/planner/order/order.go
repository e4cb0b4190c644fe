// Package order is the planner's third phase: from the decisions, the stage and the turn of each write and delete. It is pure.
package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// Order says when each decision is carried out, which pods are restarted for it, and what the run waits for.
type Order struct {
	*decide.Decisions
	// Targets has one for each of the decisions' targets, in the same order.
	Targets []*Target
	Dropped []Dropped
	// ChangesPolicies means that the run changes the release's own policies or quotas.
	ChangesPolicies bool
	// IsRepair means that the run is there to end an outage, and for nothing else.
	IsRepair bool
	// RestartIfCrashing means that the run may remove the cause of a crash loop.
	RestartIfCrashing bool
	// RestartIfUnanswered lists the Services whose Ready pods a restart may get to answer.
	RestartIfUnanswered []object.Ref

	needs needs
	graph outage.Graph
}

// Target is an object of the release, and when its turn comes.
type Target struct {
	*decide.Target
	Place
	Restart Restart
	// Awaited means that the run ends only once the object is ready.
	Awaited bool
}

// Place is where in a run an object is written.
type Place struct {
	Stage plan.StageName
	// Note continues the decision's reason, if the stage needs one.
	Note string
	// Early marks a custom resource that is written before its webhooks are armed.
	Early bool
	// Policy marks a policy, a quota, or the parameters of a policy. They are written first in their stage.
	Policy bool
	// Follows means that the server refuses the write until another object has gone or changed.
	Follows bool
	// Turn is the length of the longest chain of writes that must precede this one.
	Turn int
	// Deadlock says why no order can make the write work, or is "".
	Deadlock string
}

// Dropped is an object that leaves the release, and when it does.
type Dropped struct {
	decide.Dropped
	Stage plan.StageName
	// Note continues the decision's reason, if the stage needs one.
	Note string
	// NeedsController puts the delete before that of the controller which finalizes it.
	NeedsController bool
}

// Apply orders an install, an upgrade or a rollback.
func Apply(d *decide.Decisions) *Order {
	o := arrange(d)
	o.RestartIfCrashing = d.History.Unsettled || slices.ContainsFunc(o.Targets, (*Target).ChangesContent) || len(d.DueHooks()) > 0 || o.stopsAServer()
	for _, server := range d.Servers {
		if mayCureSilence(d, server.Service) {
			o.RestartIfUnanswered = append(o.RestartIfUnanswered, server.Service)
		}
	}
	for _, t := range o.Targets {
		t.Restart, t.Awaited = o.restartOf(t), !d.BindsOnlyForAPod(t.Target.Target)
	}
	return o
}

// Repair orders a repair. It restarts whatever is down, and waits only for what it has touched.
func Repair(d *decide.Decisions) *Order {
	o := arrange(d)
	o.IsRepair, o.RestartIfCrashing = true, true
	for _, server := range d.Servers {
		o.RestartIfUnanswered = append(o.RestartIfUnanswered, server.Service)
	}
	for _, t := range o.Targets {
		t.Restart = o.restartOf(t)
		t.Awaited = (t.Writes() || t.Restart != NoRestart) && !d.BindsOnlyForAPod(t.Target.Target)
	}
	return o
}

// Uninstall orders an uninstall.
func Uninstall(d *decide.Decisions) *Order {
	return &Order{Decisions: d, graph: d.Graph(), Dropped: beforeTheirController(d, staged(d, stageAtUninstall))}
}

// arrange places each object by its kind and its server, then puts policies first, and then follows what the server has refused.
func arrange(d *decide.Decisions) *Order {
	places := placesOf(d)
	dropped := beforeTheirController(d, staged(d, stageAtPrune))
	places, dropped = policiesFirst(d, places, dropped)
	o := &Order{Decisions: d, ChangesPolicies: changesPolicies(d, places), needs: needsOf(d, dropped), graph: d.Graph()}
	places, o.Dropped = o.needs.sort(d, places, dropped)
	for _, t := range d.Targets {
		o.Targets = append(o.Targets, &Target{Target: t, Place: places[t.Ref]})
	}
	return o
}

// Target returns the release's object of that name, or nil.
func (o *Order) Target(ref object.Ref) *Target { return facts.Find(o.Facts, o.Targets, ref) }

// HookTargets returns the hooks that the run writes, for checks that take them as any other object.
func (o *Order) HookTargets() (targets []*Target) {
	for _, h := range o.DueHooks() {
		known := &facts.Target{Desired: h.Desired, Live: h.Live, Final: h.Object}
		write := &fields.Write{Input: fields.Input{Shipped: h.Object, Live: h.Live}, Send: h.Object}
		targets = append(targets, &Target{Target: &decide.Target{Target: known, Action: plan.Create, Write: write}, Place: Place{Stage: h.Stage}})
	}
	return targets
}
