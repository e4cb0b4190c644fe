package object

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds through which Flux and Argo CD manage a release.
var (
	ArgoApplication = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	FluxHelmRelease = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	// PlainHelmRelease is no kind of Kubernetes. It names a release in Helm's record.
	PlainHelmRelease  = schema.GroupKind{Group: "helm.sh", Kind: "Release"}
	FluxKustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
)

// GitOpsManagerOf returns the Flux or Argo CD object that has marked a live object as its own.
// An Application has no namespace if it is in Argo CD's own.
func GitOpsManagerOf(live *Object) (Ref, bool) {
	labels := live.GetLabels()
	for _, kind := range []schema.GroupKind{FluxKustomization, FluxHelmRelease} {
		if name := labels[kind.Group+"/name"]; name != "" {
			return NewRef(kind, labels[kind.Group+"/namespace"], name), true
		}
	}
	tracked, _, _ := strings.Cut(live.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	application := cmp.Or(tracked, labels["argocd.argoproj.io/instance"])
	if application == "" && slices.Contains(Owners(live, nil), "argocd-controller") {
		application = labels["app.kubernetes.io/instance"] // Before version 3, that label was its mark.
	}
	if namespace, name, qualified := strings.Cut(application, "_"); qualified {
		return NewRef(ArgoApplication, namespace, name), true
	}
	return NewRef(ArgoApplication, "", application), application != ""
}

// HelmMarkOf returns the Helm release that has marked a live object as its own.
func HelmMarkOf(live *Object) (Ref, bool) {
	return NewRef(PlainHelmRelease, live.GetAnnotations()["meta.helm.sh/release-namespace"], HelmReleaseOf(live)), HelmReleaseOf(live) != ""
}
