package fields_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

const us = "staged-installer:app"

func parse(t *testing.T, text string) (parsed map[string]any) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
	if err == nil {
		err = kjson.Unmarshal(encoded, &parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// objectOf takes the apiVersion and the kind, with a space between them. It returns nil for no content.
func objectOf(t *testing.T, kind, content string) *object.Object {
	if content == "" {
		return nil
	}
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return &object.Object{Object: parse(t, fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {name: a}, %s", apiVersion, kind, content))}
}

// owned gives each manager the dotted paths that are listed for it.
func owned(live *object.Object, owners map[string]string) *object.Object {
	var entries []map[string]any
	for manager, paths := range owners {
		set := map[string]any{}
		for path := range strings.FieldsSeq(paths) {
			object.Set(set, map[string]any{}, object.FieldPath{}.Field(strings.Split(path, ".")...).Keys()...)
		}
		entries = append(entries, map[string]any{"manager": manager, "operation": "Apply", "fieldsV1": set})
	}
	if live != nil {
		object.SetMaps(live.Object, entries, "metadata", "managedFields")
	}
	return live
}

func TestCompose(t *testing.T) {
	const configMap, secret, deployment, account = "v1 ConfigMap", "v1 Secret", "apps/v1 Deployment", "v1 ServiceAccount"
	byPlatform := map[string]string{us: "metadata", "platform": "imagePullSecrets"}
	for name, test := range map[string]struct {
		kind, shipped, live, previous string
		owners                        map[string]string
		with                          func(*fields.Input)
		// send and before are objects. The others are as fmt prints them, or "" for none.
		send, before, edits, drift, overwrites string
	}{
		"a new object": {kind: configMap, shipped: "data: {a: new}", send: "data: {a: new}"},
		"our own key": {
			kind: configMap, shipped: "data: {a: new}", live: "data: {a: old}", owners: map[string]string{us: "data.a"},
			send: "data: {a: new}", drift: "[data.a]",
		},
		"a hand edit": {
			kind: configMap, shipped: "data: {a: new}", live: "data: {a: mine}", previous: "data: {a: old}",
			owners: map[string]string{"kubectl-edit": "data.a"}, send: "data: {}", edits: "[a=mine]",
		},
		"an edit back to the last revision": {
			kind: configMap, shipped: "data: {a: new}", live: "data: {a: old}", previous: "data: {a: old}",
			owners: map[string]string{"kubectl-edit": "data.a"}, send: "data: {a: new}", drift: "[data.a]",
		},
		"an added key that the config removes": {
			kind: configMap, shipped: "data: {}", live: "data: {a: mine}", owners: map[string]string{"kubectl-edit": "data.a"},
			with: func(in *fields.Input) { in.Rules.Pinned = []string{"a"} }, send: "data: {}", before: "data: {a: null}", drift: "[data.a]",
		},
		"an edit that a killed replace has saved": {
			kind: configMap, shipped: "data: {a: new}",
			with: func(in *fields.Input) { in.Saved = []record.Edit{{Field: "data", Key: "a", Value: "mine"}} },
			send: "data: {a: mine}", edits: "[a=mine]",
		},
		"a Secret that a controller has filled": {
			kind: secret, shipped: `data: {a: ""}`, live: "data: {a: YQ==}", owners: map[string]string{"operator": "data.a"}, send: "data: {}",
		},
		"another tool's setting": {
			kind: configMap, shipped: "data: {a: new}", live: "data: {a: theirs}", owners: map[string]string{"helm": "data.a"},
			with: func(in *fields.Input) { in.Adopting = true }, send: "data: {a: new}", drift: "[data.a]", overwrites: "[{data.a theirs}]",
		},
		"an ignored field": {
			kind: deployment, shipped: "spec: {replicas: 1}", live: "spec: {replicas: 5}", owners: map[string]string{"kubectl": "spec.replicas"},
			with: func(in *fields.Input) { in.Rules.Ignored = []object.Pointer{"/spec/replicas"} }, send: "spec: {replicas: 5}",
		},
		"an ignored field that another replaces": {
			kind: deployment, shipped: "spec: {strategy: {type: Recreate}}", live: "spec: {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}",
			owners: map[string]string{us: "spec.strategy.type spec.strategy.rollingUpdate.maxSurge"},
			with:   func(in *fields.Input) { in.Rules.Ignored = []object.Pointer{"/spec/strategy/rollingUpdate"} }, send: "spec: {strategy: {type: Recreate}}",
			before: "spec: {strategy: {type: Recreate, rollingUpdate: null}}",
		},
		"an ignored key that has become binary": {
			kind: configMap, shipped: "binaryData: {a: Yg==}", live: "data: {a: b}", owners: map[string]string{us: "data.a"},
			with: func(in *fields.Input) { in.Rules.Ignored = []object.Pointer{"/data/a"} }, send: "binaryData: {a: Yg==}", drift: "[binaryData data]",
		},
		"ignored keys that are not shipped": {
			kind: configMap, shipped: "data: {}", live: "data: {a: b, c: d}", owners: map[string]string{us: "data.a", "kubectl": "data.c"},
			with: func(in *fields.Input) { in.Rules.Ignored = []object.Pointer{"/data/a", "/data/c"} }, send: "data: {a: b}",
		},
		"replicas that a person has set": {
			kind: deployment, shipped: "spec: {replicas: 1}", live: "spec: {replicas: 5}", owners: map[string]string{"kubectl": "spec.replicas"},
			send: "spec: {replicas: 1}", drift: "[spec.replicas]",
		},
		"replicas under an HPA": {
			kind: deployment, shipped: "spec: {replicas: 1}", live: "spec: {replicas: 5}", owners: map[string]string{"hpa": "spec.replicas"},
			with: func(in *fields.Input) { in.Autoscaler = &object.Object{} }, send: "spec: {}",
		},
		"a strategy beside the server's default": {
			kind: deployment, shipped: "spec: {strategy: {type: Recreate}}", live: "spec: {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}",
			owners: map[string]string{us: "spec.strategy.type"},
			send:   "spec: {strategy: {type: Recreate}}", before: "spec: {strategy: {type: Recreate, rollingUpdate: null}}",
		},
		"a claim that was grown": {
			kind: "v1 PersistentVolumeClaim", shipped: "spec: {resources: {requests: {storage: 1Gi}}}",
			live: "spec: {volumeName: v, resources: {requests: {storage: 2Gi}}}", owners: map[string]string{"kubectl": "spec.resources.requests.storage"},
			send: "spec: {resources: {requests: {}}}", edits: "[resources.requests.storage=2Gi]",
		},
		"an item that a platform has added": {
			kind: account, shipped: "imagePullSecrets: [{name: a}]", live: "imagePullSecrets: [{name: p}, {name: a}]", owners: byPlatform,
			send: "imagePullSecrets: [{name: p}, {name: a}]",
		},
		"an item that a person has added": {
			kind: account, shipped: "imagePullSecrets: [{name: a}]", live: "imagePullSecrets: [{name: a}, {name: p}]",
			owners: map[string]string{us: "metadata", "kubectl-edit": "imagePullSecrets"}, send: "imagePullSecrets: [{name: a}]", drift: "[imagePullSecrets]",
		},
		"a platform's item beside one that the release changes": {
			kind: account, shipped: "imagePullSecrets: [{name: b}]", previous: "imagePullSecrets: [{name: a}]", owners: byPlatform,
			live: "imagePullSecrets: [{name: a}, {name: p}]", send: "imagePullSecrets: [{name: b}, {name: p}]", drift: "[imagePullSecrets]",
		},
		"a platform's item in a list that the release drops": {
			kind: account, shipped: "secrets: []", previous: "imagePullSecrets: [{name: a}]", owners: byPlatform,
			live: "secrets: [], imagePullSecrets: [{name: a}, {name: p}]", send: "secrets: [], imagePullSecrets: [{name: p}]", drift: "[imagePullSecrets]",
		},
		"a list that has lost a shipped item": {
			kind: account, shipped: "imagePullSecrets: [{name: a}]", live: "imagePullSecrets: [{name: x}, {name: p}]", owners: byPlatform,
			send: "imagePullSecrets: [{name: a}]", drift: "[imagePullSecrets]",
		},
		"a short item beside a platform's longer one": {
			kind: "v1 Pod", shipped: "spec: {tolerations: [{operator: Exists}]}", live: "spec: {tolerations: [{key: p, operator: Exists}, {operator: Exists}]}",
			owners: map[string]string{us: "metadata", "platform": "spec.tolerations"}, send: "spec: {tolerations: [{key: p, operator: Exists}, {operator: Exists}]}",
		},
		"a rule that a program has added to a role": {
			kind: "rbac.authorization.k8s.io/v1 Role", shipped: "rules: [{verbs: [get]}]", live: "rules: [{verbs: [get]}, {verbs: [delete]}]",
			owners: map[string]string{us: "metadata", "platform": "rules"}, send: "rules: [{verbs: [get]}]", drift: "[rules]",
		},
		"a list of an object that a program has restored": {
			kind: account, shipped: "imagePullSecrets: [{name: a}]", live: "imagePullSecrets: [{name: a}, {name: b}]",
			owners: map[string]string{"backup": "imagePullSecrets"}, send: "imagePullSecrets: [{name: a}]", drift: "[imagePullSecrets]",
		},
		"a placeholder CA": {kind: "apiregistration.k8s.io/v1 APIService", shipped: "spec: {caBundle: Cg==}", send: "spec: {}"},
		"an aggregated role": {
			kind: "rbac.authorization.k8s.io/v1 ClusterRole", shipped: "aggregationRule: {}, rules: []", send: "aggregationRule: {}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := fields.Input{
				Shipped: objectOf(t, test.kind, test.shipped), Live: owned(objectOf(t, test.kind, test.live), test.owners),
				Previous: objectOf(t, test.kind, test.previous), Manager: us,
			}
			if test.with != nil {
				test.with(&in)
			}
			w := fields.Compose(in)
			want(t, "what is sent", w.Send, objectOf(t, test.kind, test.send))
			want(t, "the shipped object afterwards", in.Shipped, objectOf(t, test.kind, test.shipped))
			want(t, "the patch before", fmt.Sprint(w.Before), fmt.Sprint(parse(t, test.before)))
			want(t, "the hand edits", listed(editsOf(w)), test.edits)
			want(t, "the overwritten settings", listed(w.Overwrites), test.overwrites)
			if in.Live != nil {
				want(t, "the drift", listed(w.Drift()), test.drift)
			}
		})
	}
}

func TestSuccessorHasTheHandEditsOfTheObjectThatItReplaces(t *testing.T) {
	live := owned(objectOf(t, "v1 ConfigMap", "data: {a: mine, b: old}"), map[string]string{"kubectl-edit": "data.a", us: "data.b"})
	update := fields.Compose(fields.Input{Shipped: objectOf(t, "v1 ConfigMap", "data: {a: new, b: new}"), Live: live, Manager: us})
	successor := update.AsNew()
	want(t, "the successor", successor.Send, objectOf(t, "v1 ConfigMap", "data: {a: mine, b: new}"))
	want(t, "whether it carries edits", successor.Carries, true)
	want(t, "the update afterwards", update.Send, objectOf(t, "v1 ConfigMap", "data: {b: new}"))
}

func editsOf(w *fields.Write) (edits []string) {
	for _, edit := range w.HandEdits() {
		edits = append(edits, edit.Key+"="+edit.Value)
	}
	return edits
}

func listed[T any](items []T) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprint(items)
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if difference := cmp.Diff(wanted, got); difference != "" {
		t.Errorf("%s (- want, + got):\n%s", what, difference)
	}
}
