package check

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

func releaseOf(t *testing.T, manifests ...string) record.Release {
	release := record.Release{Name: "test", Namespace: "default"}
	for _, manifest := range manifests {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte(manifest), o); err != nil {
			t.Fatal(err)
		}
		release.Documents = append(release.Documents, object.Document{Object: o})
	}
	return release
}

func deployment(name, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: 3, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}}}`, name, podSpec)
}

func budget(name, apps, more string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ` + name + `}, ` + more + `
		spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [` + apps + `]}]}}}`
}

func TestBudgetOverAnOperatorsPodsIsJudgedByItsStatus(t *testing.T) {
	for pods, blocks := range map[string]bool{"0": false, "1": true, "2": false} {
		live := releaseOf(t, budget("b", "database", "status: {expectedPods: "+pods+"},")).Documents[0].Object
		if got := budgets(object.NewWorkloadSet([]*object.Object{live})).Has(Warning); got != blocks {
			t.Errorf("%s pods: got %t", pods, got)
		}
	}
}

func TestTooFewNodes(t *testing.T) {
	const byZone = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]}}`
	node := func(name, zone, taint string) corev1.Node {
		return corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": zone}},
			Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: taint, Effect: corev1.TaintEffectNoSchedule}}}}
	}
	for _, test := range []struct {
		podSpec, zone, taint string
		refused              bool
	}{
		{"", "1", corev1.TaintNodeNotReady, false}, {"", "1", "karpenter.sh/disrupted", false}, {"", "1", "dedicated", true},
		{byZone, "1", corev1.TaintNodeNotReady, true}, {byZone, "2", corev1.TaintNodeNotReady, false},
	} {
		a := &facts.Facts{Targets: []*facts.Target{{Desired: facts.Desired{Object: releaseOf(t, deployment("a", test.podSpec)).Documents[0].Object, Rules: object.Rules{Spread: true}}}}}
		a.Snapshot.Nodes = []corev1.Node{node("first", "1", corev1.TaintNodeUnschedulable), node("second", test.zone, test.taint)}
		if got := tooFewNodes(a).Has(Error); got != test.refused {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestOfflineFindsObjectsThatCollideOnceTheyHaveANamespace(t *testing.T) {
	release := releaseOf(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}`, `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}`)
	if findings := Offline(release, 0); !findings.Has(Error) {
		t.Errorf("got %v", findings)
	}
}
