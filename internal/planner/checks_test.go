package planner_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

func TestADenialIsAskedWhereItsWebhookLooks(t *testing.T) {
	const entry = "- name: widgets.sample.test\n"
	selective := sample(entry, entry+"  namespaceSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}\n")
	for name, c := range map[string]struct {
		input   scenario
		skipped []string
		want    string
	}{
		"a first install":               {fresh(t, selective), nil, "sample"},
		"default is left out":           {upgrade(t, selective, selective), []string{"default"}, "sample"},
		"its own namespace is left out": {upgrade(t, selective, selective), []string{"sample"}, "default"},
		"both are left out":             {upgrade(t, selective, selective), []string{"default", "sample"}, "installer-system"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, namespace := range c.skipped {
				c.input.Snapshot.Namespaces[namespace] = labels.Set{"skip": "yes"}
			}
			widget := &object.Object{Object: parse(t, oldWidget)}
			c.input.Release.Namespace = "default"
			c.input.Release.Checks = []object.Check{{Document: object.Document{Object: widget}, Denied: true, Webhook: "widgets.sample.test"}}
			p, _ := build(applying, c.input)
			asked := map[string]bool{}
			for _, stage := range p.Stages {
				for _, step := range stage.Steps {
					if step.Action == plan.Verify {
						asked[step.Check.Object.GetNamespace()] = true
					}
				}
			}
			if len(asked) != 1 || !asked[c.want] {
				t.Errorf("asked in %v, want %s", asked, c.want)
			}
			if widget.GetNamespace() != "" {
				t.Error("the planner changed the release")
			}
		})
	}
}
