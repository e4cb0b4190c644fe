package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// Offline runs the checks that need no cluster, on a plan for an empty one that serves whatever was not removed.
func Offline(release record.Release, maxObjectSize int) Findings {
	apis := object.APIs{Kinds: map[schema.GroupKind][]object.Resource{}}
	serve := func(kind schema.GroupVersionKind) {
		_, _, removed := Removed(kind)
		if _, served := apis.Find(kind); !served && !removed {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			namespaced := !object.NewRef(kind.GroupKind(), "", "").IsBuiltInClusterScoped()
			apis.Kinds[kind.GroupKind()] = append(apis.Kinds[kind.GroupKind()], object.Resource{GroupVersionResource: resource, Kind: kind.Kind, Namespaced: namespaced})
		}
	}
	serve(object.Pod.WithVersion("v1"))
	serve(object.ReplicaSet.WithVersion("v1"))
	for _, document := range release.Documents {
		serve(document.Object.GroupVersionKind())
	}
	desired, collisions := facts.Resolve(release, apis)
	_, a := planner.Apply(planner.ApplyOptions{})(facts.Input{Release: release, Desired: desired, MaxObjectSize: maxObjectSize, Snapshot: facts.Snapshot{APIs: apis}})
	findings := slices.Concat(stages(a), kinds(a), sizes(a), cycles(a.Cycles, adviceFor(a.Facts)), closedCycles(a), singleReplicas(a.Facts), releaseAvailability(a.Facts))
	for _, collision := range collisions {
		findings = append(findings, Finding{InvalidObject, Error, "", collision.Error(), "keep one of them"})
	}
	return findings
}
