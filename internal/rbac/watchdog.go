package rbac

import (
	"github.com/staged-installer/installer/internal/object"
)

// OfWatchdog returns the needs of installer watchdog. It reads no Secret outside the state namespace.
func OfWatchdog(stateNamespace string) *Needs {
	n := NewNeeds(stateNamespace)
	for _, resource := range webhookResources {
		n.allow("", resource, "get watch update patch")
	}
	for resource, verbs := range map[string]string{
		// To see which servers there are, and how they stand.
		"customresourcedefinitions." + object.CRD.Group: "get list watch",
		"apiservices." + object.APIService.Group:        "get watch",
		"endpointslices.discovery.k8s.io":               "get list watch",
		"services/proxy":                                "get",
		"pods/portforward":                              "get create",
		"serviceaccounts":                               "get",
		"horizontalpodautoscalers.autoscaling":          "list",
		"poddisruptionbudgets.policy":                   "list",
		"leases.coordination.k8s.io":                    "list",
		"events":                                        "list create",
		// To name the object that manages a release, and to find its chart.
		"applications." + object.ArgoApplication.Group:     "get list",
		"helmreleases." + object.FluxHelmRelease.Group:     "get",
		"kustomizations." + object.FluxKustomization.Group: "get",
		"helmrepositories.source.toolkit.fluxcd.io":        "get",
		"ocirepositories.source.toolkit.fluxcd.io":         "get",
		// To copy ConfigMaps, bring them back, and take back one that its webhook refuses.
		"configmaps": "get list create patch delete",
		// To restart pods. Create and patch are for dry-runs.
		"pods": "get list watch create patch delete",
		// To end a controller's back-off.
		"deployments.apps": "get list watch patch", "statefulsets.apps": "get list watch patch", "daemonsets.apps": "get list watch patch",
		"replicasets.apps": "get list patch", "services": "get list patch", "nodes": "get list patch",
	} {
		n.allow("", resource, verbs)
	}
	return n
}
