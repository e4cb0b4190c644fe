// Package decide is the planner's second phase: from the facts, what happens to each object, hook and server. It is pure.
package decide

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Decisions say what happens to each object, hook and server. They do not say when, except for a hook's phase.
type Decisions struct {
	*facts.Facts
	// Targets has one for each of the facts' targets, in the same order.
	Targets []*Target
	// HookRun is what the record keeps of this run's Hooks, or nil.
	HookRun *record.HookRun
	Hooks   []*Hook
	Prune   Removals
	// Teardown is zero unless the strategy is replace.
	Teardown Teardown
	// Rollouts says how the servers get new pods.
	Rollouts Rollouts
	// HandOver is zero without the option Adopt.
	HandOver HandOver
	// Admission describes the cluster once the release's Namespaces and CRDs are written.
	Admission webhook.Admission
	// NewCAs are the callers to which a repair adds their server's CA.
	NewCAs []facts.Distrust
}

// Options are those of an apply that bear on the decisions.
type Options struct {
	Strategy plan.Strategy
	// Force replaces an unchanged revision too.
	Force bool
	// Adopt ends the other tool's hold.
	Adopt          bool
	MigrateStorage bool
	// Contested are fields that another controller keeps rewriting. Their drift causes no write.
	Contested map[object.Ref][]string
}

// Apply decides how the cluster comes to match the release.
func Apply(f *facts.Facts, options Options) *Decisions { return rollOut(f, options, installOrUpgrade) }

// Rollback is Apply with the hooks of a rollback.
func Rollback(f *facts.Facts, options Options) *Decisions {
	return rollOut(f, options, func(*facts.Facts, []*Target) object.HookEvent { return object.OnRollback })
}

func rollOut(f *facts.Facts, options Options, eventOf func(*facts.Facts, []*Target) object.HookEvent) *Decisions {
	targets := each(f.Targets, func(t *facts.Target) Target { return forApply(f, t, options.Contested[t.Ref]) })
	// Hooks come before a teardown, so they go by what an update would write.
	run, hooks := hooksOfApply(f, targets, eventOf(f, targets))
	tearsDown := isTeardownDue(f, options)
	if tearsDown {
		targets = each(targets, func(t *Target) Target { return withTeardown(f, *t) })
	}
	if options.MigrateStorage {
		targets = each(targets, func(t *Target) Target { return withMigration(f, *t) })
	}
	targets = withSwaps(targets)
	removals := prune(f)
	rollouts := withNewCertificates(f, targets, rolloutsOf(f, targets, retired(removals, tearsDown)))
	targets = withOldCAs(f, targets, rollouts)

	d := &Decisions{
		Facts: f, Targets: targets, HookRun: run, Hooks: withPolicies(f, hooks), Prune: removals,
		Rollouts: rollouts, Admission: admissionAfter(f, targets),
	}
	if options.Strategy == plan.Replacing {
		d.Teardown = teardownOf(f, targets, removals, tearsDown)
	}
	if options.Adopt {
		d.HandOver = handOver(f)
	}
	return d
}

// Repair decides what is missing. It changes nothing that exists, except that with addsCAs a caBundle gets the CA that it lacks.
func Repair(f *facts.Facts, addsCAs bool) *Decisions {
	targets := each(f.Targets, func(t *facts.Target) Target { return forRepair(f, t) })
	run := cmp.Or(f.History.Hooks, newHookRun(f, f.HookTrigger(), object.OnInstall))
	d := &Decisions{
		Facts: f, Targets: targets, HookRun: run, Hooks: withPolicies(f, hookPicker{f, targets, run}.forWhatIsLost()),
		Rollouts: rolloutsOf(f, targets, nil), Admission: admissionAfter(f, targets),
	}
	// A Job of the release knows better what belongs there.
	startsAJob := slices.ContainsFunc(d.Hooks, (*Hook).Starts) || slices.ContainsFunc(targets, func(t *Target) bool { return t.AwaitJob })
	if addsCAs && !startsAJob {
		d.NewCAs = f.Distrusts()
	}
	return d
}

// Uninstall decides what becomes of each object in the inventory. Purpose is safety.Uninstall or safety.Purge.
func Uninstall(f *facts.Facts, purpose safety.Purpose) *Decisions {
	run, hooks := hooksOfUninstall(f)
	removals := removeAll(f, hooks, purpose)
	return &Decisions{
		Facts: f, HookRun: run, Hooks: withPolicies(f, hooks), Prune: removals,
		Teardown: Teardown{Workloads: stoppingWorkloads(f, nil, removals)}, Admission: admissionAfter(f, nil),
	}
}

// each returns a new list of targets, so that no step changes what an earlier one has made.
func each[T any](from []*T, decide func(*T) Target) []*Target {
	targets := make([]*Target, len(from))
	for n, t := range from {
		targets[n] = new(decide(t))
	}
	return targets
}

// Target returns the decision for the release's object of that name, or nil.
func (d *Decisions) Target(ref object.Ref) *Target { return facts.Find(d.Facts, d.Targets, ref) }

// CRDOf returns the release's CRD for a resource, or nil.
func (d *Decisions) CRDOf(resource object.Resource) *Target {
	return d.Target(object.NewRef(object.CRD, "", resource.GroupResource().String()))
}

// Terminating returns the objects whose deletion must end before a plan holds.
func (d *Decisions) Terminating() (terminating []*object.Object) {
	refs := map[object.Ref]bool{}
	for _, t := range d.Targets {
		if t.Action != plan.Postpone && (!t.Ref.Is(object.Job) || t.Action != "") {
			refs[t.Ref] = true
		}
		refs[object.NewRef(object.Namespace, "", t.Ref.Namespace)] = true
	}
	for _, ref := range object.SortedRefs(refs) {
		if live := d.Snapshot.Live[ref]; live != nil && live.GetDeletionTimestamp() != nil {
			terminating = append(terminating, live)
		}
	}
	return terminating
}
