package planner_test

import (
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/manifests"
)

func TestNewTemplateLeavesTheOldPodsOfAReplicaSet(t *testing.T) {
	set := func(replicas, image string) string {
		return with(manifests.Sample, `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a},
			spec: {replicas: `+replicas+`, template: {spec: {containers: [{name: a, image: `+image+`}]}}}}`)
	}
	for name, test := range map[string]struct {
		from, to string
		want     bool
	}{
		"another image": {set("1", "a"), set("1", "b"), true},
		"another size":  {set("1", "a"), set("2", "a"), false},
		"no old pod":    {set("0", "a"), set("1", "b"), false},
	} {
		_, a := build(applying, upgrade(t, test.from, test.to))
		if got := a.Target(ref(object.ReplicaSet, "a")).LeavesOldPods(); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
