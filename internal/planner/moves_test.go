package planner_test

import (
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

func TestMovedSecretGetsAGeneratedValueOnlyWithConsent(t *testing.T) {
	key := ref(object.Secret, "key")
	for name, test := range map[string]struct {
		chart *object.Chart
		asks  bool
	}{
		"manifests":                      {nil, false},
		"a chart that generates nothing": {&object.Chart{}, false},
		"a chart that generates values":  {&object.Chart{Generated: []object.Generated{{Function: "randAlphaNum"}}}, true},
	} {
		input := fresh(t, `{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {password: bmV3}}`)
		live := &object.Object{Object: parse(t, `{apiVersion: v1, kind: Secret, data: {password: b2xk},
			metadata: {namespace: sample, name: key, labels: {staged-installer/release: giver}}}`)}
		own(live, object.Manager("giver"), "Apply", fieldsOf(live.Object))
		input.Snapshot.Live[key], input.Siblings, input.Release.Chart = live, facts.Siblings{"giver": nil}, test.chart
		_, a := build(applying, input)
		if moved := a.Target(key); moved.MovedFrom != "giver" || (len(moved.Unasked) > 0) != test.asks {
			t.Errorf("%s: moved from %q, overwrites %v", name, moved.MovedFrom, moved.Unasked)
		}
	}
}
