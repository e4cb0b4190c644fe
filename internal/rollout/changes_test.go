package rollout_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

const (
	port80     = `ports: [{name: web, port: 80}]`
	containers = "/spec/template/spec/containers/0"
	deleting   = `persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},`
)

func gadgets(size string) string {
	return named("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gadgets.NAME.test", `spec: {group: NAME.test, scope: Namespaced,
		names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
		{type: object, properties: {spec: {type: object, properties: {size: {type: string, `+size+`}, protect: {type: boolean}}}}}}}]}`)
}

func gadget(spec string) string { return named("NAME.test/v1", "Gadget", "one", `spec: {`+spec+`}`) }

func driver(spec string) string {
	return named("storage.k8s.io/v1", "CSIDriver", "NAME", `spec: {`+spec+`}`)
}

func budget(spec string) string {
	return named("policy/v1", "PodDisruptionBudget", "a", `spec: {selector: {matchLabels: {a: b}}, `+spec+`}`)
}

// Each row changes one object, by a new revision, by hand, or both.
func TestOneObjectConverges(t *testing.T) {
	for name, test := range map[string]struct {
		beside, from, edit, to string
		// want holds pairs of a JSON pointer and its value.
		want      []string
		recreated bool
		findings  []check.Code
		edits     int
	}{
		"a dropped service account": {
			from: deployment("serviceAccountName: app,", ""), to: deployment("", ""),
			want: []string{"/spec/template/spec/serviceAccountName", "<nil>", "/metadata/generation", "2"},
		},
		"a dropped service account beside a change that needs a patch": {
			from: deployment("serviceAccountName: app,", ""), to: workload("Deployment", "strategy: {type: Recreate},", "", ""),
			want: []string{"/spec/template/spec/serviceAccountName", "<nil>"},
		},
		"scaled up by hand, and set to delete claims by hand": {
			from: statefulSet("replicas: 1,", "1Gi"), edit: `spec: {replicas: 3, ` + deleting + `}`,
			want: []string{"/spec/replicas", "3"}, edits: 1,
		},
		"other ordinals by hand, where a revert deletes volumes": {
			from: statefulSet("ordinals: {start: 1}, "+deleting, "1Gi"), edit: `spec: {ordinals: {start: 5}}`,
			want: []string{"/spec/ordinals/start", "5"}, edits: 1,
		},
		"a volume that someone retains": {
			from: named("v1", "PersistentVolume", "NAME", `spec: {persistentVolumeReclaimPolicy: Delete,
				accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /tmp/a}}`),
			edit: `spec: {persistentVolumeReclaimPolicy: Retain}`,
			want: []string{"/spec/persistentVolumeReclaimPolicy", "Retain"}, edits: 1,
		},
		"a service account that is left blank": {
			from: deployment("serviceAccountName: app,", ""), to: deployment(`serviceAccountName: "",`, ""),
			want: []string{"/spec/template/spec/serviceAccountName", "<nil>"},
		},
		"a service account in its old field": {
			from: deployment("serviceAccount: a,", ""), to: deployment("serviceAccount: b,", ""),
			want: []string{"/spec/template/spec/serviceAccountName", "b"},
		},
		"a default that followed from the old content": {
			from: named("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {}}"),
			to:   named("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {}, egress: [{ports: [{port: 53}]}]}"),
			want: []string{"/spec/policyTypes", "[Ingress Egress]"},
		},
		"a cluster IP that is left blank": {
			from: service("web", "clusterIP: None, "+port80), to: service("web", `clusterIP: "", `+port80), recreated: true,
		},
		"an immutable field of the default priority class": {
			from: named("scheduling.k8s.io/v1", "PriorityClass", "NAME", "globalDefault: true, value: 1"),
			to:   named("scheduling.k8s.io/v1", "PriorityClass", "NAME", "globalDefault: true, value: 2"), recreated: true,
		},
		"an immutable field of a resource with a fixed name": {
			beside: strings.Replace(gadgets(`x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]`),
				"{type: object,", `{type: object, x-kubernetes-validations: [{rule: "self.metadata.name == 'one'"}],`, 1),
			from: gadget("size: a"), to: gadget("size: b"), recreated: true,
		},
		"a dropped field whose value is the default": {
			from: deployment("dnsPolicy: ClusterFirst,", ""), to: deployment("", ""), want: []string{"/metadata/generation", "1"},
		},
		"headless no more": {
			from: service("web", "clusterIP: None, "+port80), to: service("web", port80), recreated: true,
		},
		"headless from now on": {
			from: service("web", port80), to: service("web", "clusterIP: None, "+port80),
			want: []string{"/spec/clusterIP", "None"}, recreated: true,
		},
		"a node port that is no longer pinned": {
			from: service("web", "type: NodePort, ports: [{name: web, port: 80, nodePort: 30001}]"),
			to:   service("web", "type: NodePort, "+port80), want: []string{"/spec/ports/0/nodePort", "30001"},
		},
		"an immutable field that no list has": {
			from: driver("attachRequired: true"), to: driver("attachRequired: false"),
			want: []string{"/spec/attachRequired", "false"}, recreated: true,
		},
		"an immutable field of a custom resource": {
			beside: gadgets(`x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]`),
			from:   gadget("size: a"), to: gadget("size: b"), want: []string{"/spec/size", "b"}, recreated: true,
		},
		"a volume gets a source": {
			from: deployment("volumes: [{name: v}],", ""), to: deployment("volumes: [{name: v, configMap: {name: a}}],", ""),
			edit: `[{op: add, path: ` + containers + `/env, value: [{name: MINE, value: a}]}]`,
			want: []string{"/spec/template/spec/volumes/0/emptyDir", "<nil>", containers + "/env/0/name", "MINE"},
		},
		"an emptied resource": {beside: gadgets(""), from: gadget("size: big"), to: gadget(""), want: []string{"/spec", "map[]"}},
		"an edited port": {
			from: service("web", port80), edit: `[{op: replace, path: /spec/ports/0/port, value: 81}]`,
			want: []string{"/spec/ports/0/port", "80", "/spec/ports/1", "<nil>"},
		},
		"an edited variable source": {
			from: deployment("", "env: [{name: MODE, value: a}]"),
			edit: `[{op: replace, path: ` + containers + `/env/0, value: {name: MODE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}}]`,
			want: []string{containers + "/env", "[map[name:MODE value:a]]"},
		},
		"an edit to the other of two exclusive fields": {
			from: budget("minAvailable: 1"), edit: `spec: {minAvailable: null, maxUnavailable: 1}`,
			want: []string{"/spec/minAvailable", "1", "/spec/maxUnavailable", "<nil>"},
		},
		"a Service that becomes an alias": {
			from: service("web", port80), to: named("v1", "Service", "web", `spec: {type: ExternalName, externalName: a.test}`),
			want: []string{"/spec/clusterIP", "<nil>"},
		},
		"a larger claim template": {
			from: statefulSet("", "1Gi"), to: statefulSet("", "2Gi"), recreated: true, findings: []check.Code{check.ClaimNotResized},
		},
		"scaled up by hand, where a scale-down deletes volumes": {
			from: statefulSet("replicas: 1, "+deleting, "1Gi"), edit: `spec: {replicas: 2}`,
			want: []string{"/spec/replicas", "2"}, edits: 1,
		},
		"scaled up by hand, where volumes stay": {
			from: statefulSet("replicas: 1,", "1Gi"), edit: `spec: {replicas: 2}`, want: []string{"/spec/replicas", "1"},
		},
		"scaled down by the release": {
			from: statefulSet("replicas: 2, "+deleting, "1Gi"), to: statefulSet("replicas: 1, "+deleting, "1Gi"),
			want: []string{"/spec/replicas", "1"},
		},
		"a ConfigMap restored without managedFields": {
			from: configMap("a", "colour: red, old: a, shape: round"), to: configMap("a", "colour: red, new: a, shape: square"),
			edit: `[{op: replace, path: /data/colour, value: mine}, {op: replace, path: /metadata/managedFields, value: [{}]}]`,
			want: []string{"/data", "map[colour:mine new:a shape:square]"}, edits: 1,
		},
		"a Deployment restored without managedFields": {
			from: deployment("", "env: [{name: OLD, value: a}]"), to: deployment("", "args: [a]"),
			edit: `[{op: replace, path: /metadata/managedFields, value: [{}]}]`, want: []string{containers + "/env", "<nil>"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			if test.to == "" {
				test.to = test.from
			}
			e.apply(test.beside, test.from)
			if test.edit != "" {
				e.Check(e.edit(test.from, test.edit))
			}
			before := e.find(test.from).GetUID()
			result := e.apply(test.beside, test.to)
			for pair := range slices.Chunk(test.want, 2) {
				if got := e.field(test.to, pair[0]); got != pair[1] {
					t.Errorf("%s is %s, want %s", pair[0], got, pair[1])
				}
			}
			recreated := e.find(test.to).GetUID() != before
			if recreated != test.recreated || !slices.Equal(codesOf(result), test.findings) || len(result.Edits) != test.edits {
				t.Errorf("re-created: %t, findings: %v, edits: %v", recreated, result.Findings, result.Edits)
			}
		})
	}
}

func TestEmptiedResourceWhoseSchemaChangesToo(t *testing.T) {
	e := begin(t)
	e.apply(gadgets(""), gadget("size: big"))
	if e.apply(gadgets("description: a"), gadget("")); e.field(gadget(""), "/spec") != "map[]" {
		t.Errorf("got %v", e.find(gadget("")))
	}
}

func TestGrownClaimKeepsItsSize(t *testing.T) {
	e := begin(t)
	shipped := claim(claimSpec("1Gi"))
	e.apply(lateClass, shipped) // It waits for its first consumer, which is as ready as it can be.
	live := e.find(shipped)
	live.Object["status"] = map[string]any{"phase": "Bound", "capacity": map[string]any{"storage": "9Gi"}}
	e.Check(e.Client.Status().Update(t.Context(), live))
	e.Check(e.edit(shipped, `spec: {resources: {requests: {storage: 10Gi}}}`))
	result := e.apply(lateClass, claim(claimSpec("2Gi")))
	if got := e.field(shipped, "/spec/resources/requests/storage"); got != "10Gi" || len(result.Edits) != 1 || result.Edits[0].Value != "10Gi" {
		t.Errorf("the claim has %s, edits: %v", got, result.Edits)
	}
}

func TestImmutableChangeThatWouldLoseDataIsRefusedBeforeAnyWrite(t *testing.T) {
	e := begin(t)
	e.apply(lateClass, configMap("a", "a: old"), claim(claimSpec("1Gi")))
	e.bind(claim(""))
	before := len(e.writes())
	result := e.try(lateClass, configMap("a", "a: new"), claim(claimSpec("1Gi")+", volumeMode: Block"))
	_, refused := errors.AsType[check.Refusal](result.Err)
	if !refused || len(e.writes()) > before || !strings.Contains(fmt.Sprint(result.Findings), "it may hold user data") {
		t.Errorf("got %v, findings: %v, changes: %v", result.Err, result.Findings, result.Changes)
	}
}

func TestGuardOnUpdatesIsNotGotRoundByARecreate(t *testing.T) {
	for name, test := range map[string]struct{ guard, from, to string }{
		"a rule of a CRD": {gadgets(`x-kubernetes-validations: [{rule: self >= oldSelf}]`), gadget("size: b"), gadget("size: a")},
		"a policy":        {policy("red"), configMap("settings", "colour: red"), configMap("settings", "colour: blue")},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(test.guard, test.from)
			e.awaitGuard(test.to)
			before := e.find(test.from).GetUID()
			if result := e.try(test.guard, test.to); result.Err == nil || e.find(test.from).GetUID() != before {
				t.Errorf("got %v, changes: %v", result.Err, result.Changes)
			}
		})
	}
}

// awaitGuard waits until the server refuses to give a live object the content of a document.
func (e *env) awaitGuard(document string) {
	e.Eventually("the guard is in force", func() bool {
		return e.Client.Update(e.Context(), object.Overlay(e.find(document), e.Object(document)), client.DryRunAll) != nil
	})
}

func policy(colour string) string {
	const group = "admissionregistration.k8s.io/v1"
	return named(group, "ValidatingAdmissionPolicy", "NAME", `spec: {validations: [{expression: "object.data.colour == '`+colour+`'"}],
		matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}},
		resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]}}`) + "\n---\n" +
		named(group, "ValidatingAdmissionPolicyBinding", "NAME", `spec: {policyName: NAME, validationActions: [Deny]}`)
}

func TestOwnPolicyChangesBeforeWhatItJudges(t *testing.T) {
	for name, next := range map[string]string{"changed": policy("blue"), "dropped": ""} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			blue := configMap("settings", "colour: blue")
			e.apply(policy("red"), configMap("settings", "colour: red"))
			e.awaitGuard(blue)
			if e.apply(next, blue); e.field(blue, "/data/colour") != "blue" {
				t.Error("the ConfigMap is unchanged")
			}
		})
	}
}

func TestPortGoesToItsNewHolder(t *testing.T) {
	nodePort := func(name string, port int) string {
		return service(name, fmt.Sprintf("type: NodePort, ports: [{name: web, port: 80, nodePort: %d}]", port))
	}
	for name, test := range map[string]struct {
		from, to []string
		port     string
	}{
		"from a dropped Service": {[]string{nodePort("old", 30010), service("other", port80)}, []string{nodePort("new", 30010)}, "30010"},
		"with a cluster IP, which no dry-run checks": {
			[]string{strings.Replace(nodePort("old", 30014), "type:", "clusterIP: 10.96.0.77, type:", 1)},
			[]string{strings.Replace(nodePort("new", 30015), "type:", "clusterIP: 10.96.0.77, type:", 1)}, "30015",
		},
		"from two dropped ones": {
			[]string{nodePort("a", 30030), nodePort("b", 30031)},
			[]string{service("c", "type: NodePort, ports: [{name: a, port: 80, nodePort: 30030}, {name: b, port: 81, nodePort: 30031}]")}, "30030",
		},
		"to a new one, from one that stays": {[]string{nodePort("z", 30032)}, []string{nodePort("a", 30032), nodePort("z", 30033)}, "30032"},
		"along a chain": {
			[]string{nodePort("a", 30034), nodePort("b", 30035), nodePort("c", 30036)},
			[]string{nodePort("a", 30035), nodePort("b", 30036), nodePort("c", 30037)}, "30035",
		},
		"from one that stays": {
			[]string{nodePort("old", 30011), nodePort("new", 30012)}, []string{nodePort("new", 30011), nodePort("old", 30013)}, "30011",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			e.apply(test.from...)
			result := e.apply(test.to...)
			if got := e.field(test.to[0], "/spec/ports/0/nodePort"); got != test.port {
				t.Errorf("the port is %s", got)
			}
			for _, change := range result.Changes {
				if strings.HasSuffix(change.Object, "/other") && change.Stage != "prune" {
					t.Errorf("a Service that was in nobody's way went in %s", change.Stage)
				}
			}
		})
	}
}

func TestWhatAMutatingWebhookRewritesIsReportedOnce(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	server.Mutate(`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "mirrored"},
		{"op": "add", "path": "/spec/template/spec/volumes", "value": [{"name": "injected", "emptyDir": {}}]}]`)
	e.Create(server.Service())
	e.Create(strings.NewReplacer("Validating", "Mutating", "configmaps", "deployments", `[""]`, "[apps]").Replace(server.Guard()))
	document := deployment("", "")
	e.Eventually("the webhook is called", func() bool {
		o := e.Object(document)
		o.SetNamespace(e.Name)
		return e.Client.Create(e.Context(), o, client.DryRunAll) == nil && strings.Contains(fmt.Sprint(o), "mirrored")
	})
	if result := e.apply(document); !slices.Contains(codesOf(result), check.FieldNotApplied) {
		t.Errorf("findings: %v", result.Findings)
	}
	preview, err := e.installer.Preview(t.Context(), e.request(document))
	e.Check(err)
	added := preview.Analysis.Additions()
	if preview.Plan.HasChanges() || preview.Findings.Has(check.Warning) || len(added) != 1 || added[0].Path != "spec.template.spec.volumes[injected]" {
		t.Errorf("the next plan has %v and the additions %v", preview.Findings, added)
	}
}

func TestFieldThatTheServerDropsIsReported(t *testing.T) {
	e := begin(t)
	// The field is behind a feature gate that is off.
	gated := deployment("", "lifecycle: {stopSignal: SIGINT}")
	for _, document := range []string{gated, strings.Replace(gated, "SIGINT", "SIGHUP", 1)} {
		if result := e.apply(document); !slices.Equal(codesOf(result), []check.Code{check.FieldNotApplied}) {
			t.Errorf("findings: %v", result.Findings)
		}
	}
}
