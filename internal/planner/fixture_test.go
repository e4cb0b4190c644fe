package planner_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

func ref(kind schema.GroupKind, name string) object.Ref { return object.NewRef(kind, "sample", name) }

var (
	settings   = ref(object.ConfigMap, "settings")
	deployment = ref(object.Deployment, "webhook")
	service    = ref(object.Service, "webhook")
	configHook = object.NewRef(object.ValidatingWebhooks, "", "config.sample.test")
)

// scenario is a planner's input, with the options of each verb.
type scenario struct {
	facts.Input
	Options          planner.ApplyOptions
	Purge, RollsBack bool
}

type verb func(scenario) planner.Planner

func applying(s scenario) planner.Planner {
	if s.RollsBack {
		return planner.Rollback(s.Options)
	}
	return planner.Apply(s.Options)
}

func repairing(scenario) planner.Planner { return planner.Repair(planner.RepairOptions{}) }
func uninstalling(s scenario) planner.Planner {
	return planner.Uninstall(planner.UninstallOptions{Purge: s.Purge})
}

// fresh returns the input for a manifest on an empty cluster.
func fresh(t testing.TB, manifest string) scenario {
	t.Helper()
	decoded, err := render.Decode("sample.yaml", []byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	input := scenario{Input: facts.Input{
		Release:        record.Release{Name: "sample", Namespace: "sample", Documents: decoded.Documents},
		StateNamespace: "installer-system",
		History:        facts.History{Inventory: map[object.Ref]record.Entry{}, Previous: map[object.Ref]*object.Object{}},
		Snapshot: facts.Snapshot{
			APIs: object.APIs{Kinds: map[schema.GroupKind][]object.Resource{}}, Live: map[object.Ref]*object.Object{},
			Namespaces: map[string]labels.Set{"default": nil}, Answers: map[webhook.ID]webhook.Answer{},
			Endpoints: map[object.Ref]health.Endpoints{service: nil},
		},
	}}
	input.Snapshot.User, input.Snapshot.Lists = &authenticationv1.UserInfo{Username: "admin"}, map[safety.Lookup]safety.List{}
	for _, kind := range []schema.GroupKind{
		object.Namespace, object.CRD, object.ServiceAccount, object.Role, object.RoleBinding, object.ClusterRole, object.ClusterRoleBinding,
		object.Secret, object.ConfigMap, object.Service, object.Deployment, object.ReplicaSet, object.StatefulSet, object.Pod, object.Job,
		object.Lease, object.VolumeClaim, object.Autoscaler, object.ValidatingWebhooks, object.MutatingWebhooks,
	} {
		resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion("v1"))
		input.Snapshot.APIs.Kinds[kind] = []object.Resource{{GroupVersionResource: resource, Kind: kind.Kind, Namespaced: !object.NewRef(kind, "", "").IsBuiltInClusterScoped()}}
	}
	input.Desired, _ = facts.Resolve(input.Release, input.Snapshot.APIs)
	return input
}

// upgrade returns the input for a manifest on a cluster where another is installed and healthy.
func upgrade(t testing.TB, from, to string) scenario {
	t.Helper()
	input, old := fresh(t, to), fresh(t, from).Desired
	input.History.Installed = facts.Digest(old)
	for _, d := range old {
		live := d.Object.DeepCopy()
		own(live, "staged-installer:sample", "Apply", fieldsOf(live.Object))
		switch d.Ref.GroupKind() {
		case object.Deployment:
			live.Object["status"] = parse(t, `{replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
				conditions: [{type: Available, status: "True"}]}`)
		case object.CRD:
			live.Object["status"] = parse(t, `{storedVersions: [v1], conditions: [{type: Established, status: "True"}]}`)
		}
		live.SetUID(types.UID(d.Ref.String()))
		input.Snapshot.Live[d.Ref], input.History.Previous[d.Ref] = live, d.Object
		input.History.Inventory[d.Ref] = record.Entry{Ref: d.Ref, Digest: d.Digest}
	}
	hook := object.Maps(input.Snapshot.Live[configHook].Object, "webhooks")[0]
	hook["rules"] = parse(t, `l: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["configmaps/*"]}]`)["l"]
	input.Snapshot.Namespaces["installer-system"] = nil
	input.Snapshot.Namespaces["sample"] = labels.Set{corev1.LabelMetadataName: "sample"}
	input.Snapshot.Endpoints[service] = health.Endpoints{{Ports: []discoveryv1.EndpointPort{{}}, Endpoints: []discoveryv1.Endpoint{{}}}}
	return input
}

func installed(t testing.TB) scenario { return upgrade(t, manifests.Sample, manifests.Sample) }

func parse(t testing.TB, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

// fieldsOf returns the managedFields of an applied value. Lists of named items merge by name; others are atomic.
func fieldsOf(value any) map[string]any {
	fields := map[string]any{}
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			fields["f:"+key] = fieldsOf(item)
		}
	case []any:
		for _, item := range typed {
			if named, _ := item.(map[string]any); named["name"] != nil {
				fields[fmt.Sprintf(`k:{"name":%q}`, named["name"])] = fieldsOf(item)
			}
		}
	}
	return fields
}

func own(live *object.Object, manager, operation string, fields map[string]any) {
	entry := map[string]any{"manager": manager, "operation": operation, "fieldsV1": fields}
	object.SetMaps(live.Object, append(object.Maps(live.Object, "metadata", "managedFields"), entry), "metadata", "managedFields")
}

// edit changes a field as an update does: it takes the field from its other owners.
func edit(live *object.Object, manager string, value any, path ...string) {
	object.Set(live.Object, value, path...)
	for _, entry := range object.Maps(live.Object, "metadata", "managedFields") {
		object.Remove(object.Map(entry, "fieldsV1"), object.FieldPath{}.Field(path...).Keys()...)
	}
	fields := map[string]any{}
	object.Set(fields, map[string]any{}, object.FieldPath{}.Field(path...).Keys()...)
	own(live, manager, "Update", fields)
}

// pod returns a pod of the sample's Deployment with the given status.
func pod(t testing.TB, status string) corev1.Pod {
	typed, err := object.As[corev1.Pod](parse(t, `{status: `+status+`, metadata: {name: webhook-1-a, namespace: sample,
		labels: {app: webhook, pod-template-hash: "1"}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: webhook-1, controller: true}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

func build(plannerFor verb, input scenario) (*plan.Plan, *planner.Analysis) {
	input.Snapshot.Webhooks = nil
	for _, name := range object.SortedRefs(input.Snapshot.Live) {
		if name.IsWebhookConfiguration() {
			input.Snapshot.Webhooks = append(input.Snapshot.Webhooks, webhook.Webhooks(input.Snapshot.Live[name])...)
		}
	}
	// A lookup that the test has not answered finds nothing beyond the snapshot.
	lists := map[safety.Lookup]safety.List{}
	maps.Copy(lists, input.Snapshot.Lists)
	for input.Snapshot.Lists = lists; ; {
		p, a := plannerFor(input)(input.Input)
		lookups := a.Needs.Lookups
		if len(lookups) == 0 {
			return p, a
		}
		for _, lookup := range lookups {
			lists[lookup] = safety.List{}
		}
	}
}

// steps returns the steps that people are shown.
func steps(p *plan.Plan) []string {
	var lines []string
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			if !step.Quiet {
				lines = append(lines, fmt.Sprintf("%s %s %s", stage.Name, step.Action, step.Object))
			}
		}
	}
	return lines
}

func wantSteps(t *testing.T, input scenario, want ...string) (*plan.Plan, *planner.Analysis) {
	t.Helper()
	p, a := build(applying, input)
	if got := steps(p); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return p, a
}
