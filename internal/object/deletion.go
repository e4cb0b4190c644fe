package object

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WhyNotGone says what holds up an object's deletion.
func WhyNotGone(live *Object) string {
	var holds []string
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		holds = append(holds, "finalizer "+strings.Join(finalizers, ", "))
	}
	if KindOf(live) == Namespace {
		for _, condition := range Maps(live.Object, "status", "conditions") {
			if String(condition, "status") == "True" {
				holds = append(holds, String(condition, "message"))
			}
		}
	}
	if len(holds) == 0 {
		return "it is being deleted"
	}
	return "it is being deleted, held by " + strings.Join(holds, "; ")
}

// kubernetesFinalizers start the names of the finalizers that the cluster removes by itself.
var kubernetesFinalizers = []string{
	metav1.FinalizerDeleteDependents, "kubernetes.io/", "batch.kubernetes.io/", "service.kubernetes.io/",
	"resource.kubernetes.io/", "networking.k8s.io/", "customresourcecleanup.apiextensions.k8s.io",
}

// ControllerFinalizers returns the finalizers of an object that a release's controller may have to remove.
func ControllerFinalizers(live *Object) []string {
	return slices.DeleteFunc(live.GetFinalizers(), func(name string) bool {
		starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		return name == metav1.FinalizerOrphanDependents || slices.ContainsFunc(kubernetesFinalizers, starts)
	})
}

// IsFinalized reports whether an object has such a finalizer.
func IsFinalized(live *Object) bool { return len(ControllerFinalizers(live)) > 0 }
