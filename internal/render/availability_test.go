package render

import (
	"fmt"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

// servedRelease returns three Deployments, a, b and c, of which the API server calls a, and the given manifests.
func servedRelease(t *testing.T, manifests ...string) (documents []object.Document) {
	t.Helper()
	manifests = append(manifests,
		`{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {selector: {app: a}}}`,
		`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: a},
			spec: {service: {name: a, namespace: default}}}`)
	for _, name := range []string{"a", "b", "c"} {
		manifests = append(manifests, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s},
			spec: {replicas: 3, selector: {matchLabels: {app: %[1]s}},
				template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main}]}}}}`, name))
	}
	for _, manifest := range manifests {
		o := &object.Object{}
		if err := yaml.Unmarshal([]byte(manifest), o); err != nil {
			t.Fatal(err)
		}
		documents = append(documents, object.Document{Object: o})
	}
	return documents
}

func budgetOver(name, apps string) string {
	return `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ` + name + `},
		spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [` + apps + `]}]}}}`
}

func TestHighAvailabilityLeavesEveryWorkloadABudget(t *testing.T) {
	for want, budgets := range map[string][]string{
		"[wide]":   {budgetOver("narrow", "a"), budgetOver("wide", "a, b")},
		"[ab bc]":  {budgetOver("ab", "a, b"), budgetOver("bc", "b, c")},
		"[a a-ha]": {budgetOver("a", "b")},
	} {
		var got []string
		documents := WithAvailability(servedRelease(t, budgets...), "default", true)
		for _, budget := range object.OfKind(object.ObjectsOf(documents), object.DisruptionBudget) {
			got = append(got, budget.GetName())
		}
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestHighAvailabilityLeavesItsInputAlone(t *testing.T) {
	manifests := []string{budgetOver("narrow", "a"), budgetOver("wide", "a, b"),
		`{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a},
			spec: {maxReplicas: 1, scaleTargetRef: {kind: Deployment, name: a}}}`}
	input := servedRelease(t, manifests...)
	WithAvailability(input, "default", true)
	same := func(a, b object.Document) bool {
		return object.Digest(a.Object) == object.Digest(b.Object) && a.Rules.Spread == b.Rules.Spread
	}
	if !slices.EqualFunc(input, servedRelease(t, manifests...), same) {
		t.Errorf("the input became %v", object.ObjectsOf(input))
	}
}
