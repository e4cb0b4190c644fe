package object

import (
	"fmt"
	"testing"
)

const (
	webDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3,
		strategy: {rollingUpdate: {maxSurge: 1}},
		template: {metadata: {labels: {app: web}}, spec: {
			containers: [
				{name: limited, resources: {limits: {cpu: 0.5}}},
				{name: zero, resources: {requests: {cpu: 0}}},
				{name: unset, resources: {requests: {cpu: null, memory: 1Gi}}}],
			affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
				{topologyKey: rack, labelSelector: {matchLabels: {app: other}}},
				{topologyKey: row, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]},
				{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}}}}}`
	memoryMetric = `metrics: [{containerResource: {name: memory, container: zero, target: {type: Utilization}}}]`
)

func webAutoscaler(version, spec string) string {
	return `{apiVersion: autoscaling/` + version + `, kind: HorizontalPodAutoscaler, metadata: {name: web},
		spec: {scaleTargetRef: {kind: Deployment, name: web}, ` + spec + `}}`
}

func webBudget(limit string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},
		spec: {selector: {matchLabels: {app: web}}, ` + limit + `}}`
}

func objectsIn(t *testing.T, manifests ...string) (objects []*Object) {
	t.Helper()
	for _, manifest := range manifests {
		objects = append(objects, &Object{Object: parse(t, manifest)})
	}
	return objects
}

func TestBudgetBlocksDrainAtTheFewestReplicas(t *testing.T) {
	for _, test := range []struct {
		limit, autoscaler string
		blocks            bool
	}{
		{"minAvailable: 2", "{}", false},
		{"minAvailable: 80%", "{}", true},
		{"maxUnavailable: 1%", "{}", false},
		{"maxUnavailable: 0", "{}", true},
		{"minAvailable: 1", webAutoscaler("v1", ""), true},
		{"minAvailable: 1", webAutoscaler("v2", "minReplicas: 2"), false},
	} {
		set := NewWorkloadSet(objectsIn(t, webDeployment, webBudget(test.limit), test.autoscaler))
		if got := set.Budgets[0].BlocksDrain(); got != test.blocks {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestContainersThatAnAutoscalerCannotMeasure(t *testing.T) {
	for autoscaler, want := range map[string]string{
		webAutoscaler("v1", "targetCPUUtilizationPercentage: 50"):                               "[cpu: [unset]]",
		webAutoscaler("v2", "metrics: [{resource: {name: cpu, target: {type: Utilization}}}]"):  "[cpu: [unset]]",
		webAutoscaler("v2", "metrics: [{resource: {name: cpu, target: {type: AverageValue}}}]"): "[]",
		webAutoscaler("v2", memoryMetric):                                                       "[memory: [zero]]",
	} {
		workload := NewWorkloadSet(objectsIn(t, webDeployment, autoscaler)).Workloads[0]
		var got []string
		for _, u := range workload.Autoscaler.Utilizations {
			got = append(got, fmt.Sprintf("%s: %v", u.Resource, u.ContainersWithoutRequest(workload.Pod)))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", autoscaler, got, want)
		}
	}
}

func TestAntiAffinityCountsOnlyAcrossRevisionsOfItsOwnPods(t *testing.T) {
	if got := NewWorkload(objectsIn(t, webDeployment)[0]).AntiAffinityTopology(); got != "zone" {
		t.Errorf("got %q", got)
	}
}

// spoilEachField gives each field in turn values of every JSON type, and calls try with each.
func spoilEachField(value any, try func()) {
	for _, item := range itemsOf[map[string]any](value) {
		spoilEachField(item, try)
	}
	fields, _ := value.(map[string]any)
	for name, original := range fields {
		for _, wrong := range []any{nil, true, "x", int64(-1), 0.5, []any{nil, "x"}, map[string]any{"x": nil}} {
			fields[name] = wrong
			try()
		}
		fields[name] = original
		spoilEachField(original, try)
	}
}

func TestMalformedWorkloadsDoNotPanic(t *testing.T) {
	objects := objectsIn(t, webDeployment, webBudget("minAvailable: 1"), webAutoscaler("v2", memoryMetric))
	for _, o := range objects {
		spoilEachField(o.Object, func() {
			set := NewWorkloadSet(objects)
			for _, workload := range set.Workloads {
				workload.AntiAffinityTopology()
				Utilization{Resource: "cpu"}.ContainersWithoutRequest(workload.Pod)
			}
			for _, budget := range set.Budgets {
				budget.BlocksDrain()
			}
		})
	}
}
