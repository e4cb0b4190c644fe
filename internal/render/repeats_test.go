package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/kubernetes/scheme"
	merge "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

func podWith(spec string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: x, labels: {app: x}}, spec: {" + spec + "}}"
}

func containerWith(fields string) string { return podWith("containers: [{name: app, " + fields + "}]") }

func loadText(t *testing.T, text string, patches ...config.Patch) Loaded {
	t.Helper()
	release := config.Release{Namespace: "ns", Sources: []config.Source{{Ref: "-"}}, Patches: patches}
	loaded, err := loadWith(t, &source.Loader{Stdin: strings.NewReader(text)}, release)
	must(t, err)
	return loaded
}

func TestLastOfRepeatedItemsWins(t *testing.T) {
	const app = "spec.containers[name=app]."
	service := func(app, port string) string {
		return fmt.Sprintf("\n---\n{apiVersion: v1, kind: Service, metadata: {name: %s}, "+
			"spec: {selector: {app: %[1]s}, ports: [{port: 1, targetPort: %s}]}}", app, port)
	}
	const custom = "{apiVersion: a.test/v1, kind: Pod, metadata: {name: x, finalizers: [%s]}, spec: {env: [{name: a}, {name: a}]}}"
	for name, test := range map[string]struct{ given, want, path string }{
		"variable": {
			containerWith("env: [{name: A, valueFrom: {}}, {name: B}, {name: A, value: two}, {name: A, value: three}]"),
			containerWith("env: [{name: B}, {name: A, value: three}]"), app + "env[name=A]",
		},
		"variable that is used before its repeat": {
			containerWith("env: [{name: A, value: a}, {name: B, value: $(A)$$(A)}, {name: A, value: $(A)b}, {name: C, value: $(A)}]"),
			containerWith("env: [{name: B, value: a$$(A)}, {name: A, value: ab}, {name: C, value: $(A)}]"), app + "env[name=A]",
		},
		"port with a default protocol": {
			containerWith("ports: [{containerPort: 1}, {containerPort: 1, protocol: UDP}, {containerPort: 1, protocol: TCP}]"),
			containerWith("ports: [{containerPort: 1, protocol: UDP}, {containerPort: 1, protocol: TCP}]"),
			app + "ports[containerPort=1,protocol=TCP]",
		},
		"port with two names": {
			containerWith("ports: [{containerPort: 8, name: a}, {containerPort: 8, name: b}], livenessProbe: {httpGet: {port: a}}") +
				service("x", "a") + service("other", "a"),
			containerWith("ports: [{containerPort: 8, name: b}], livenessProbe: {httpGet: {port: 8}}") +
				service("x", "8") + service("other", "a"),
			app + "ports[containerPort=8,protocol=TCP]",
		},
		"mount": {
			containerWith("volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}, {name: b, mountPath: /b}]"),
			containerWith("volumeMounts: [{name: b, mountPath: /a}, {name: b, mountPath: /b}]"), app + "volumeMounts[mountPath=/a]",
		},
		"aliases of one host": {
			podWith("hostAliases: [{ip: a, hostnames: [one, two]}, {ip: b}, {ip: a, hostnames: [two, three]}, {ip: a}]"),
			podWith("hostAliases: [{ip: b}, {ip: a, hostnames: [one, two, three]}]"), "spec.hostAliases[ip=a]",
		},
		"port that is also the host's": {
			containerWith("ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8, name: b}]"),
			containerWith("ports: [{containerPort: 8, hostPort: 80, name: b}]"), app + "ports[containerPort=8,protocol=TCP]",
		},
		"null item": {
			podWith("imagePullSecrets: [null, {name: a}, null], tolerations: [null]"),
			podWith("imagePullSecrets: [{name: a}], tolerations: [null]"), "spec.imagePullSecrets",
		},
		"pull secret": {
			podWith("imagePullSecrets: [{name: a}, {name: a}]"), podWith("imagePullSecrets: [{name: a}]"),
			"spec.imagePullSecrets[name=a]",
		},
		"metadata of a custom kind": {fmt.Sprintf(custom, "a, a"), fmt.Sprintf(custom, "a"), "metadata.finalizers[a]"},
		"lists without a key":       {given: containerWith("args: [-v, -v], envFrom: [{prefix: a}, {prefix: a}], env: []")},
	} {
		t.Run(name, func(t *testing.T) {
			loaded, paths := loadText(t, test.given), ""
			for _, repeat := range loaded.Repeats {
				paths += repeat.Path
			}
			if test.want == "" {
				test.want = test.given
			}
			diff := cmp.Diff(object.ObjectsOf(mustDecode(t, test.want).Documents), object.ObjectsOf(loaded.Documents))
			if diff != "" || paths != test.path {
				t.Errorf("repeats at %q, want %q\n%s", paths, test.path, diff)
			}
		})
	}
}

func TestWarningNamesWhatARepeatLoses(t *testing.T) {
	for fields, want := range map[string]string{
		"ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8, hostPort: 81}]": "an earlier one's hostPort 80 is not applied",
		"ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8}]":               "they are joined",
		"env: [{name: A, value: hunter2}, {name: A, value: b}]":                       "an earlier one's value is not applied",
		"env: [{name: A, value: a}, {name: A, value: a}]":                             "the last one counts",
	} {
		if repeats := loadText(t, containerWith(fields)).Repeats; len(repeats) != 1 || !strings.HasSuffix(repeats[0].Message, want) {
			t.Errorf("%s: got %v, want %q", fields, repeats, want)
		}
	}
}

// That was the way to install such a release, so the result has a stored digest.
func TestPatchMayRemoveARepeatItself(t *testing.T) {
	patch := config.Patch{Target: &config.Target{Kind: "Pod"}, Patch: "- {op: remove, path: /spec/containers/0/env/1}"}
	loaded := loadText(t, containerWith("env: [{name: A, value: one}, {name: A, value: two}]"), patch)
	want := mustDecode(t, containerWith("env: [{name: A, value: one}]"))
	if got := content(t, loaded.Documents); got != content(t, want.Documents) || len(loaded.Repeats) > 0 {
		t.Errorf("got %s, %v", got, loaded.Repeats)
	}
}

func TestFirstKeysCoverTheSchema(t *testing.T) {
	seen, want := map[fieldType]bool{}, map[string][]string{}
	var visit func(string, fieldType)
	visit = func(name string, at fieldType) {
		if at.List != nil {
			key := append(slices.Clone(at.Keys), "")[0]
			if at.List.ElementRelationship == merge.Associative && !slices.Contains(want[name], key) {
				want[name] = slices.Sorted(slices.Values(append(want[name], key)))
			}
		}
		if seen[at] {
			return
		}
		if seen[at] = true; at.List != nil {
			visit("", at.resolve(at.List.ElementType))
		}
		if at.Map != nil {
			for _, field := range at.Fields {
				if field.Name != "status" { // It is never sent.
					visit(field.Name, at.resolve(field.Type))
				}
			}
			visit("", at.resolve(at.Map.ElementType))
		}
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		visit("", typeOf(kind))
	}
	if !cmp.Equal(firstKeys, want) {
		t.Errorf("firstKeys must be %#v", want)
	}
}

func TestWhichDocumentsAreLists(t *testing.T) {
	const item, bare = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "{metadata: {name: a}}"
	for text, want := range map[string]string{
		"apiVersion: v1, kind: List, metadata: {name: x}, items: [" + item + "]":             "ConfigMap/a, 1 notices",
		"apiVersion: v1, kind: ConfigMapList, metadata: {name: x}, items: [" + bare + "]":    "ConfigMap/a, 1 notices",
		"apiVersion: v1, kind: ConfigMapList, items: [" + bare + "]":                         "ConfigMap/a, 0 notices",
		"apiVersion: a.test/v1, kind: AllowList, metadata: {name: x}, items: [" + item + "]": "AllowList/x, 0 notices",
		"apiVersion: a.test/v1, kind: List, metadata: {name: x}, items: [a]":                 "List/x, 0 notices",
	} {
		decoded := mustDecode(t, "{"+text+"}")
		if got := fmt.Sprintf("%s, %d notices", object.RefOf(decoded.Documents[0].Object), len(decoded.Notices)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestDistinctPortsNeedNoSchema(t *testing.T) {
	ports := func(key string, second int) map[string]any {
		return map[string]any{"ports": []any{map[string]any{key: 1}, map[string]any{key: second}}}
	}
	for _, key := range []string{"port", "containerPort"} {
		if mayRepeat(ports(key, 2)) || !mayRepeat(ports(key, 1)) {
			t.Errorf("%s: distinct %t, repeated %t", key, mayRepeat(ports(key, 2)), mayRepeat(ports(key, 1)))
		}
	}
}

func TestRepeatThatClientSideApplyWouldKeepIsALoss(t *testing.T) {
	const twoNames = "ports: [{containerPort: 8, name: a}, {containerPort: 8, name: b}]"
	monitor := func(kind, port string) string {
		return "\n---\n{apiVersion: m.test/v1, kind: " + kind + ", metadata: {name: x}, spec: {endpoints: [{port: " + port + "}]}}"
	}
	for text, want := range map[string]bool{
		containerWith("ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8, hostPort: 8080}]"):                  true,
		containerWith("ports: [{containerPort: 8, hostPort: 80, hostIP: 127.0.0.1}, {containerPort: 8, hostPort: 80}]"): true,
		containerWith("ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8, name: a}]"):                         false,
		containerWith("env: [{name: A, valueFrom: {}}, {name: A, value: $(A)b}]"):                                       true,
		containerWith("env: [{name: A, valueFrom: {}}, {name: A, value: b}, {name: B, value: $(A)}]"):                   false,
		containerWith(twoNames) + monitor("PodMonitor", "a"):                                                            true,
		containerWith(twoNames) + monitor("PodMonitor", "b"):                                                            false,
		containerWith(twoNames) + monitor("ServiceMonitor", "a"):                                                        false,
	} {
		if repeats := loadText(t, text).Repeats; slices.ContainsFunc(repeats, func(r Repeat) bool { return r.Loses }) != want || len(repeats) == 0 {
			t.Errorf("%s: got %v", text, repeats)
		}
	}
}
