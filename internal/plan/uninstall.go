package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// BuildUninstall plans the removal of everything in the inventory. The input has no desired objects.
func BuildUninstall(input Input) *Plan {
	p := newPlan(input)
	p.findWebhooks()
	for _, ref := range object.SortedRefs(p.History.Inventory) {
		live := p.Snapshot.Live[ref]
		if reason, unreadable := p.Snapshot.Unreadable[ref]; unreadable {
			p.add(Prune, Step{Action: Leave, Object: ref, Reason: reason})
		} else if p.holds(live) {
			p.planRemoval(live)
		}
	}
	for _, step := range p.CallerRemovals(p.Snapshot.Live) {
		if _, listed := p.History.Inventory[step.Object]; !listed {
			p.add(Unblock, step)
		}
	}
	// A killed run may have deleted a workload whose pods are still stopping.
	for _, ref := range object.SortedRefs(p.History.Previous) {
		if ref.IsWorkload() && p.Snapshot.Live[ref] == nil {
			p.drain(p.History.Previous[ref])
		}
	}
	return p
}

func (p *Plan) drain(workload *object.Object) {
	p.Drain = append(p.Drain, workload)
	p.Grace = max(p.Grace, object.GracePeriod(workload))
}

func (p *Plan) planRemoval(live *object.Object) {
	ref := object.RefOf(live)
	step := Step{Action: Delete, Object: ref, Live: live, Reason: "uninstalled"}
	if why := p.whyKeptAtUninstall(live); why != "" {
		step.Action, step.Reason = Leave, why
		p.add(Prune, step)
		return
	}
	switch {
	case ref.IsWebhookConfiguration(), ref.Is(object.APIService):
		p.add(Unblock, step)
	case !ref.IsBuiltIn():
		p.add(Resources, step)
	case ref.IsWorkload():
		p.add(Teardown, step)
		p.drain(live)
	default:
		p.add(Prune, step)
	}
}

func (p *Plan) whyKeptAtUninstall(live *object.Object) string {
	ref := object.RefOf(live)
	reserved := []string{p.Options.StateNamespace, metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
	switch {
	case p.otherUser(live) != "", isPinned(live):
		return p.whyKept(live)
	case ref.Is(object.Namespace) && slices.Contains(reserved, ref.Name):
		return "the cluster or the installer needs it"
	case p.Options.Purge:
		return ""
	case ref.Is(object.CRD):
		return "it may hold user data" + readability(live)
	}
	return p.whyKept(live)
}

// readability says what a CRD's objects lose with their conversion webhook.
// The webhook stays in the CRD, since without it the server would serve unconverted data.
func readability(crd *object.Object) string {
	if _, _, converts := webhook.CalledService(crd); !converts {
		return ""
	}
	stored := object.Strings(crd.Object, "status", "storedVersions")
	if len(stored) == 1 {
		return "; without the conversion webhook its objects can be read only as " + stored[0]
	}
	return "; its objects are stored in several versions, and cannot all be read until the conversion webhook is installed again"
}

// CallerRemovals returns the steps that stop the API server from calling the release's Services.
// Candidates may hold any objects; webhook configurations and APIServices made at run time are found there.
func (p *Plan) CallerRemovals(candidates map[object.Ref]*object.Object) []Step {
	var steps []Step
	for _, ref := range object.SortedRefs(candidates) {
		live := candidates[ref]
		if owner := object.ReleaseOf(live); (owner != "" && owner != p.Release.Name) || p.History.UsedElsewhere[ref] != "" || isPinned(live) {
			continue
		}
		whole := Step{Action: Delete, Object: ref, Live: live, Reason: "it calls a Service of the release"}
		if service, _, found := webhook.CalledService(live); found && ref.Is(object.APIService) && p.removesService(service) {
			steps = append(steps, whole)
		}
		if !ref.IsWebhookConfiguration() {
			continue
		}
		all := webhook.Webhooks(live)
		calling := slices.DeleteFunc(slices.Clone(all), func(hook webhook.Webhook) bool {
			service, _ := hook.Service()
			return !p.removesService(service)
		})
		if len(calling) > 0 && len(calling) == len(all) {
			steps = append(steps, whole)
			continue
		}
		for _, hook := range calling {
			steps = append(steps, Step{Action: Remove, Object: ref, Webhook: hook.Name, Reason: "webhook " + hook.Name + " calls a Service of the release"})
		}
	}
	return steps
}

func (p *Plan) removesService(service object.Ref) bool {
	_, listed := p.History.Inventory[service]
	live := p.Snapshot.Live[service]
	return listed && p.History.UsedElsewhere[service] == "" && (live == nil || p.holds(live))
}
