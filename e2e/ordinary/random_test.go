package ordinary_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/rollout"
)

// kind is an object with slots. Any choice of one text for each slot is valid.
type kind struct {
	text  string
	slots [][]string
	// edits are what people do to it. One that the server refuses is left out.
	edits []string
}

var kinds = []kind{
	{
		named("v1", "ConfigMap", "a", "%s data: {%s}"), [][]string{{"", "", "immutable: true,"}, {"a: x", "a: z", "a: x, b: x", ""}},
		[]string{`data: {a: mine}`, `data: {a: null}`, `data: {c: mine}`},
	},
	{
		named("v1", "Secret", "a", "%s stringData: {%s}"), [][]string{{"", "type: a.test/b,", "immutable: true,"}, {"a: x", "b: z"}},
		[]string{`stringData: {a: mine}`},
	},
	{
		service("web", "%s ports: [%s]"), [][]string{
			{"", "clusterIP: None,", "type: NodePort,", "type: LoadBalancer, externalTrafficPolicy: Local,",
				"type: ExternalName, externalName: a.test,", "sessionAffinity: ClientIP,"},
			{"{name: web, port: 80}", "{name: web, port: 81}", "{name: other, port: 80}", "{name: web, port: 80}, {name: dns, port: 53, protocol: UDP}"},
		},
		[]string{`[{op: replace, path: /spec/ports/0/port, value: 90}]`, `spec: {type: NodePort}`, `[{op: replace, path: /spec/ports/0/name, value: mine}]`},
	},
	{
		workload("Deployment", "%s", "%s %s", "%s %s"), [][]string{
			{"", "replicas: 2,", "strategy: {type: Recreate},", "strategy: {rollingUpdate: {maxSurge: 2}},"},
			{"", "serviceAccountName: a,", "serviceAccountName: b,"},
			{"", "volumes: [{name: v}],", "volumes: [{name: v, configMap: {name: a}}],", "volumes: [{name: v, secret: {secretName: a}}],"},
			{"", "env: [{name: A, value: a}],", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],"},
			{"", "readinessProbe: {httpGet: {port: 80}}", "readinessProbe: {tcpSocket: {port: 80}}", "resources: {limits: {cpu: 0.5}}"},
		},
		[]string{
			`spec: {replicas: 5}`, `spec: {strategy: {type: Recreate, rollingUpdate: null}}`,
			`[{op: add, path: ` + containers + `/env, value: [{name: A, valueFrom: {secretKeyRef: {name: a, key: a}}}]}]`,
			`[{op: add, path: ` + containers + `/readinessProbe, value: {exec: {command: [a]}}}]`,
			`[{op: add, path: ` + containers + `/resources, value: {requests: {cpu: "2"}, limits: {cpu: "2"}}}]`,
			`[{op: add, path: /spec/template/spec/volumes, value: [{name: v, hostPath: {path: /a}}]}]`,
		},
	},
	{
		statefulSet("%s %s", "%s"), [][]string{
			{"", "podManagementPolicy: Parallel,", "serviceName: a,"}, {"", "updateStrategy: {type: OnDelete},", deleting}, {"1Gi", "2Gi"},
		},
		[]string{`spec: {replicas: 3}`, `spec: {updateStrategy: {rollingUpdate: {partition: 1}}}`},
	},
	{
		named("batch/v1", "CronJob", "a", `spec: {schedule: "%s", jobTemplate: {spec: {template: {spec: {restartPolicy: %s, containers: [{name: a, image: a}]}}}}}`),
		[][]string{{"@daily", "@hourly"}, {"Never", "OnFailure"}}, []string{`spec: {suspend: true, schedule: "@weekly"}`},
	},
	{budget("%s"), [][]string{{"minAvailable: 1", "maxUnavailable: 1"}}, []string{`spec: {minAvailable: null, maxUnavailable: 2}`}},
	{
		named("rbac.authorization.k8s.io/v1", "RoleBinding", "a", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}, subjects: [%s]"),
		[][]string{{"Role", "ClusterRole"}, {"a", "b"}, {"", "{kind: User, name: a}"}}, []string{`subjects: [{kind: User, name: mine}]`},
	},
	{
		named("networking.k8s.io/v1", "Ingress", "a", "spec: {defaultBackend: {%s}}"),
		[][]string{{"service: {name: a, port: {number: 80}}", "service: {name: a, port: {name: web}}", "resource: {kind: A, name: a}"}},
		[]string{`spec: {defaultBackend: {service: null, resource: {kind: B, name: b}}}`},
	},
	{
		named("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {%s}, %s}"),
		[][]string{{"", "matchLabels: {a: b}"}, {"", "egress: [{}]", "policyTypes: [Egress]"}}, []string{`spec: {podSelector: {matchLabels: {c: d}}}`},
	},
	{claim(claimSpec("%s") + "%s"), [][]string{{"1Gi", "1Gi", "2Gi"}, {"", "", "", ", volumeMode: Block"}}, nil},
	{driver("%s"), [][]string{{"attachRequired: false", "attachRequired: true", "podInfoOnMount: true", "volumeLifecycleModes: [Ephemeral]"}}, nil},
	{named("scheduling.k8s.io/v1", "PriorityClass", "NAME", "value: %s"), [][]string{{"1", "2", "1, preemptionPolicy: Never"}}, nil},
	{named("node.k8s.io/v1", "RuntimeClass", "NAME", "handler: %s"), [][]string{{"a", "b"}}, nil},
}

func pick(random *rand.Rand, texts []string) string { return texts[random.IntN(len(texts))] }

// revision returns a document for each kind, or "" for one that it leaves out.
func revision(random *rand.Rand) []string {
	documents := make([]string, len(kinds))
	for i, k := range kinds {
		documents[i] = k.text
		for _, slot := range k.slots {
			documents[i] = strings.Replace(documents[i], "%s", pick(random, slot), 1)
		}
		if random.IntN(6) == 0 {
			documents[i] = ""
		}
	}
	return append(documents, lateClass)
}

func TestRandomRevisionsConvergeOrAreRefusedBeforeTheFirstWrite(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e, random := begin(t), rand.New(rand.NewPCG(seed, 0))
			first, second := revision(random), revision(random)
			e.apply(first...)
			for i, k := range kinds {
				if first[i] != "" && k.edits != nil && random.IntN(2) == 0 {
					edit := pick(random, k.edits)
					t.Log("edit", first[i], edit, e.edit(first[i], edit))
				}
			}
			before := len(e.writes())
			result := e.try(second...)
			if _, refused := errors.AsType[rollout.Refusal](result.Err); refused && len(e.writes()) == before {
				// Only a claim may have neither an update nor a re-create.
				if finding := result.Findings[0]; !strings.HasPrefix(finding.Object, "PersistentVolumeClaim/") {
					t.Errorf("refused: %v", finding)
				}
				return
			}
			if result.Err != nil {
				t.Fatalf("%v\n%s", result.Err, strings.Join(second, "\n"))
			}
			e.wantSettled(second...)
			e.wantShipped(e.request(e.Name, second...), result)
		})
	}
}

// wantShipped compares each live object with the release, apart from the edits that the result lists.
func (e *env) wantShipped(request rollout.Request, result *rollout.Result) {
	for _, document := range request.Release.Documents {
		shipped := document.Object.DeepCopy()
		for _, edit := range result.Edits {
			if edit.Object.Kind == shipped.GetKind() {
				object.Remove(shipped.Object, append([]string{edit.Field}, strings.Split(edit.Key, ".")...)...)
			}
		}
		located := shipped.DeepCopy()
		located.SetNamespace(e.Name)
		if fields := object.NotApplied(shipped, e.Live(located)); len(fields) > 0 {
			e.Errorf("%s differs in %v", object.RefOf(shipped), fields)
		}
	}
}
