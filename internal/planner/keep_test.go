package planner_test

import (
	"slices"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/manifests"
)

// fate returns what a plan does with an object that leaves the release.
func fate(a *planner.Analysis, name object.Ref) plan.Action {
	if at := slices.IndexFunc(a.Dropped, func(d order.Dropped) bool { return d.Ref == name }); at >= 0 {
		return a.Dropped[at].Action
	}
	return ""
}

func withoutDocuments(input scenario) scenario {
	input.Snapshot.APIs = input.Snapshot.APIs.WithCRDs(input.Release.CRDs())
	input.Release.Documents, input.Desired = nil, nil
	return input
}

func TestOtherToolsMarksKeepAnObjectFromAllButAPurge(t *testing.T) {
	for mark, want := range map[string]plan.Action{
		`annotations: {helm.sh/resource-policy: keep}`:                                plan.Leave,
		`annotations: {kustomize.toolkit.fluxcd.io/prune: Disabled}`:                  plan.Leave,
		`labels: {kustomize.toolkit.fluxcd.io/prune: disabled}`:                       plan.Leave,
		`annotations: {argocd.argoproj.io/sync-options: "Replace=true, Prune=false"}`: plan.Leave,
		`annotations: {argocd.argoproj.io/sync-options: Delete=false}`:                plan.Leave,
		`annotations: {argocd.argoproj.io/sync-options: PruneLast=true}`:              plan.Delete,
		`annotations: {kustomize.toolkit.fluxcd.io/prune: enabled}`:                   plan.Delete,
	} {
		manifest := with(manifests.Sample, `{apiVersion: v1, kind: ConfigMap, metadata: {name: marked, `+mark+`}}`)
		marked := ref(object.ConfigMap, "marked")
		_, pruned := build(applying, upgrade(t, manifest, manifests.Sample))
		input := withoutDocuments(upgrade(t, manifest, manifest))
		_, uninstalled := build(uninstalling, input)
		input.Purge = true
		_, purged := build(uninstalling, input)
		got := []plan.Action{fate(pruned, marked), fate(uninstalled, marked), fate(purged, marked)}
		if !slices.Equal(got, []plan.Action{want, want, plan.Delete}) {
			t.Errorf("%s: prune, uninstall and purge %v", mark, got)
		}
		input = upgrade(t, manifest, manifest)
		input.Options.Strategy, input.Options.Force = plan.Replacing, true
		p, _ := build(applying, input)
		if slices.Contains(steps(p), "teardown delete "+marked.String()) != (want == plan.Delete) {
			t.Errorf("%s: replace has %v", mark, steps(p))
		}
	}
}

func TestPruneLeavesDataFromNoRevision(t *testing.T) {
	const shipped = `{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {a: YQ==}}`
	key := ref(object.Secret, "key")
	failedRevision := func(input *scenario, live *object.Object) {
		object.Set(live.Object, "Yg==", "data", "a")
		input.History.Inventory[key] = record.Entry{Ref: key, Digest: "later"}
	}
	for name, test := range map[string]struct {
		change func(*scenario, *object.Object)
		want   plan.Action
	}{
		"as shipped": {func(*scenario, *object.Object) {}, plan.Delete},
		"filled":     {func(_ *scenario, o *object.Object) { edit(o, "operator", "Yg==", "data", "b") }, plan.Leave},
		"edited":     {func(_ *scenario, o *object.Object) { edit(o, "kubectl-edit", "Yg==", "data", "a") }, plan.Leave},
		"edited back": {func(_ *scenario, o *object.Object) {
			edit(o, "kubectl-edit", "YQ==", "data", "a")
		}, plan.Delete},
		"restored without owners": {func(_ *scenario, o *object.Object) {
			object.Set(o.Object, "Yg==", "data", "a")
			o.SetManagedFields(nil)
		}, plan.Leave},
		"written by a revision that failed": {failedRevision, plan.Delete},
		"carried through a replace that was killed": {func(input *scenario, o *object.Object) {
			failedRevision(input, o)
			input.History.Carried = []record.Edit{{Object: key, Field: "data", Key: "a", Value: "Yg=="}}
		}, plan.Leave},
		"a token": {func(_ *scenario, o *object.Object) {
			o.Object["type"] = "kubernetes.io/service-account-token"
			edit(o, "kube-controller-manager", "Yg==", "data", "token")
		}, plan.Delete},
	} {
		input := upgrade(t, with(manifests.Sample, shipped), manifests.Sample)
		test.change(&input, input.Snapshot.Live[key])
		if _, a := build(applying, input); fate(a, key) != test.want {
			t.Errorf("%s: got %q, want %q", name, fate(a, key), test.want)
		}
	}
}
