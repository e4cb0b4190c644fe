package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// planPrune plans what happens to objects that the inventory has and the release lacks.
func (p *Plan) planPrune() {
	for _, ref := range object.SortedRefs(p.History.Inventory) {
		if p.targets[ref] != nil {
			continue
		}
		if reason, unreadable := p.Snapshot.Unreadable[ref]; unreadable {
			p.add(Prune, Step{Action: Postpone, Object: ref, Reason: reason})
			continue
		}
		live := p.Snapshot.Live[ref]
		if !p.holds(live) {
			p.Forgotten = append(p.Forgotten, ref)
			continue
		}
		if why := p.whyKept(live); why != "" {
			p.add(Prune, Step{Action: Leave, Object: ref, Live: live, Reason: "no longer in the release; " + why})
			continue
		}
		p.add(p.pruneStage(live), Step{Action: Delete, Object: ref, Live: live, Reason: "no longer in the release"})
	}
}

// holds reports whether a listed object, which may be nil, is the release's to delete.
// One without a label is not, unless the release shared it and its owner has given it up.
func (p *Plan) holds(live *object.Object) bool {
	if live == nil {
		return false
	}
	if owner := object.ReleaseOf(live); owner != "" {
		return owner == p.Release.Name
	}
	return p.History.Inventory[object.RefOf(live)].Digest != "" && p.writtenByAnotherRelease(live)
}

func (p *Plan) pruneStage(live *object.Object) StageName {
	ref := object.RefOf(live)
	if ref.IsWebhookConfiguration() {
		return Unblock
	}
	if !ref.IsWorkload() {
		return Prune
	}
	if p.tearsDown() {
		return Teardown
	}
	// The API server keeps calling an old pod for as long as it runs.
	stage := Prune
	for i := range p.Servers {
		server := &p.Servers[i]
		if len(server.Workloads) > 0 && (object.Selects(p.Snapshot.Live[server.Service], live) || object.Selects(p.service(server.Service), live)) {
			server.Retired, stage = append(server.Retired, live), EndpointsUp
			p.Grace = max(p.Grace, object.GracePeriod(live))
		}
	}
	return stage
}

// whyKept says why an object that leaves the release is not deleted, or returns "".
func (p *Plan) whyKept(live *object.Object) string {
	if other := p.otherUser(live); other != "" {
		return "release " + other + " uses it"
	}
	if isPinned(live) {
		return "it is annotated " + object.PruneAnnotation + ": disabled"
	}
	return p.WhyPrecious(live)
}

// otherUser names another release that uses an object, or for a CRD its kind.
func (p *Plan) otherUser(live *object.Object) string {
	if other := p.History.UsedElsewhere[object.RefOf(live)]; other != "" || object.KindOf(live) != object.CRD {
		return other
	}
	return p.History.UsedElsewhere[object.NewRef(DefinedKind(live), "", "")]
}

// goesAnyway reports whether the pass itself deletes a dependent.
func (p *Plan) goesAnyway(dependent object.Ref) bool {
	_, listed := p.History.Inventory[dependent]
	calls := dependent.IsWebhookConfiguration() || dependent.Is(object.APIService)
	return (listed && p.targets[dependent] == nil && !dependent.HoldsUserData()) || (calls && p.Options.Mode == Uninstall)
}

func isPinned(live *object.Object) bool {
	return live.GetAnnotations()[object.PruneAnnotation] == "disabled"
}

// WhyPrecious says what deleting an object would destroy, or returns "".
func (p *Plan) WhyPrecious(live *object.Object) string {
	ref := object.RefOf(live)
	if ref.HoldsUserData() {
		return "it may hold user data"
	}
	if object.String(live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
		return "deleting it would delete its volumes"
	}
	for _, dependent := range p.Snapshot.Dependents {
		if !p.goesAnyway(object.RefOf(dependent)) &&
			slices.ContainsFunc(dependent.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == live.GetUID() }) {
			return "deleting it would delete " + object.RefOf(dependent).String()
		}
	}
	return ""
}

// Pruned returns the live objects that the pass deletes for good.
func (p *Plan) Pruned() []*object.Object {
	var pruned []*object.Object
	for _, step := range p.AllSteps(Delete) {
		if p.targets[step.Object] == nil {
			pruned = append(pruned, step.Live)
		}
	}
	return pruned
}
