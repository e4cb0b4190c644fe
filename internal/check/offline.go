package check

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Offline runs the checks that need no cluster, on a plan for an empty one that serves whatever was not removed.
func Offline(release plan.Release, options plan.Options) Findings {
	apis := plan.APIs{Kinds: map[schema.GroupKind][]plan.Resource{}}
	serve := func(kind schema.GroupVersionKind) {
		_, _, removed := Removed(kind)
		if _, served := apis.Find(kind); !served && !removed {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			namespaced := !object.NewRef(kind.GroupKind(), "", "").IsBuiltInClusterScoped()
			apis.Kinds[kind.GroupKind()] = append(apis.Kinds[kind.GroupKind()], plan.Resource{GroupVersionResource: resource, Kind: kind.Kind, Namespaced: namespaced})
		}
	}
	serve(object.Pod.WithVersion("v1"))
	serve(object.ReplicaSet.WithVersion("v1"))
	for _, document := range release.Documents {
		serve(document.Object.GroupVersionKind())
	}
	desired, collisions := plan.Resolve(release, apis)
	_, a := plan.Apply(plan.Input{Release: release, Desired: desired, Options: options, Snapshot: plan.Snapshot{APIs: apis}})
	findings := run(a, stages, kinds, sizes, cycles, singleReplicas, releaseAvailability)
	for _, collision := range collisions {
		findings = append(findings, Finding{InvalidObject, Error, "", collision.Error(), "keep one of them"})
	}
	return findings.Finished(options.SkipChecks)
}
