package decide

import (
	"cmp"

	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// CRDUpdate is false for any object but a CRD that exists.
func (t *Target) CRDUpdate() (crd.Update, bool) {
	if !t.Ref.Is(object.CRD) || t.Live == nil {
		return crd.Update{}, false
	}
	strategy := object.FieldPath{}.Field("spec", "conversion", "strategy")
	return crd.Update{
		Live: t.Live, Shipped: t.Object, Sent: cmp.Or(t.Write.Send, t.Object), Changes: t.Action != "",
		OthersSetConversion: object.Map(t.Live.Object, "spec", "conversion", "webhook") != nil && len(t.Write.Owners().Others(strategy)) > 0,
	}, true
}

// withMigration rewrites the objects of a CRD that drops a version in which they may be stored.
func withMigration(f *facts.Facts, t Target) Target {
	update, isCRD := t.CRDUpdate()
	if !isCRD || !t.Writes() || len(update.DroppedVersions()) == 0 {
		return t
	}
	if service, _, converts := webhook.CalledService(t.Live); converts && f.Snapshot.Endpoints[service].Ready() == 0 {
		return t.with(plan.Postpone, "its objects are migrated once the conversion webhook answers")
	}
	t.Migrates = true
	return t
}

// Rewritten returns the resource through which the run may write over each custom resource that exists.
func (d *Decisions) Rewritten() map[object.Ref]object.Resource {
	rewritten := map[object.Ref]object.Resource{}
	for _, t := range d.Targets {
		if !t.Ref.IsBuiltIn() && t.Served() && (t.Updates() || t.Action == plan.Postpone) {
			rewritten[t.Ref] = t.Resource
		}
	}
	return rewritten
}

// OthersCRDs names the CRDs from outside the release that decide whether its writes drop a field.
func (d *Decisions) OthersCRDs() []object.Ref {
	crds := map[object.Ref]bool{}
	for ref, resource := range d.Rewritten() {
		if !d.Target(ref).OwnKind && len(d.Snapshot.APIs.Kinds[ref.GroupKind()]) > 1 {
			crds[object.NewRef(object.CRD, "", resource.GroupResource().String())] = true
		}
	}
	return object.SortedRefs(crds)
}

// AfterRun returns a live custom resource as the run means to leave it, or nil if it goes.
// Whole is false if the release rewrites it in another version: then only what others have set is returned.
func (d *Decisions) AfterRun(live *object.Object) (after *object.Object, whole bool) {
	ref := object.RefOf(live)
	t := d.Target(ref)
	switch {
	case d.Prune.Deletes(ref), live.GetDeletionTimestamp() != nil:
		return nil, false
	case t == nil || t.Action == "":
		return live, true
	}
	// A postponed target has no live object of its own yet.
	in := t.Write.Input
	in.Live, in.Adopting = live, in.Adopting || object.ReleaseOf(live) != d.Release.Name
	return in.Result()
}
