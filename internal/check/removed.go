package check

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

type removal struct{ in, successor string }

// removals is keyed by apiVersion, or by apiVersion and kind where the kinds went separate ways.
var removals = map[string]removal{
	"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration":   {"1.22", "admissionregistration.k8s.io/v1"},
	"admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration": {"1.22", "admissionregistration.k8s.io/v1"},

	"apiextensions.k8s.io/v1beta1":   {"1.22", "apiextensions.k8s.io/v1"},
	"apiregistration.k8s.io/v1beta1": {"1.22", "apiregistration.k8s.io/v1"},
	"apps/v1beta1":                   {"1.16", "apps/v1"},
	"apps/v1beta2":                   {"1.16", "apps/v1"},
	"autoscaling/v2beta1":            {"1.25", "autoscaling/v2"},
	"autoscaling/v2beta2":            {"1.26", "autoscaling/v2"},
	"batch/v1beta1":                  {"1.25", "batch/v1"},
	"batch/v2alpha1":                 {"1.21", "batch/v1"},
	"certificates.k8s.io/v1beta1 CertificateSigningRequest": {"1.22", "certificates.k8s.io/v1"},
	"coordination.k8s.io/v1beta1 Lease":                     {"1.22", "coordination.k8s.io/v1"},
	"discovery.k8s.io/v1beta1":                              {"1.25", "discovery.k8s.io/v1"},
	"events.k8s.io/v1beta1":                                 {"1.25", "events.k8s.io/v1"},
	"extensions/v1beta1":                                    {"1.16", "apps/v1"},
	"extensions/v1beta1 Ingress":                            {"1.22", "networking.k8s.io/v1"},
	"extensions/v1beta1 NetworkPolicy":                      {"1.16", "networking.k8s.io/v1"},
	"extensions/v1beta1 PodSecurityPolicy":                  {"1.16", podSecurity},
	"flowcontrol.apiserver.k8s.io/v1beta1":                  {"1.26", "flowcontrol.apiserver.k8s.io/v1"},
	"flowcontrol.apiserver.k8s.io/v1beta2":                  {"1.29", "flowcontrol.apiserver.k8s.io/v1"},
	"flowcontrol.apiserver.k8s.io/v1beta3":                  {"1.32", "flowcontrol.apiserver.k8s.io/v1"},
	"networking.k8s.io/v1beta1 Ingress":                     {"1.22", "networking.k8s.io/v1"},
	"networking.k8s.io/v1beta1 IngressClass":                {"1.22", "networking.k8s.io/v1"},
	"node.k8s.io/v1beta1":                                   {"1.25", "node.k8s.io/v1"},
	"policy/v1beta1":                                        {"1.25", "policy/v1"},
	"policy/v1beta1 PodSecurityPolicy":                      {"1.25", podSecurity},
	"rbac.authorization.k8s.io/v1alpha1":                    {"1.23", "rbac.authorization.k8s.io/v1"},
	"rbac.authorization.k8s.io/v1beta1":                     {"1.22", "rbac.authorization.k8s.io/v1"},
	"scheduling.k8s.io/v1beta1 PriorityClass":               {"1.22", "scheduling.k8s.io/v1"},
	"storage.k8s.io/v1beta1 CSIDriver":                      {"1.22", "storage.k8s.io/v1"},
	"storage.k8s.io/v1beta1 CSINode":                        {"1.22", "storage.k8s.io/v1"},
	"storage.k8s.io/v1beta1 VolumeAttachment":               {"1.22", "storage.k8s.io/v1"},
	"storage.k8s.io/v1beta1 CSIStorageCapacity":             {"1.27", "storage.k8s.io/v1"},
	"storage.k8s.io/v1beta1 StorageClass":                   {"1.22", "storage.k8s.io/v1"},
}

const podSecurity = "Pod Security labels on the Namespace"

// Removed describes a kind's removal from Kubernetes, or returns false.
func Removed(kind schema.GroupVersionKind) (message, fix string, removed bool) {
	name := kind.GroupVersion().String() + " " + kind.Kind
	found, removed := removals[name]
	if !removed {
		found, removed = removals[strings.Fields(name)[0]]
	}
	return fmt.Sprintf("%s was removed in Kubernetes %s", name, found.in), "use " + found.successor + ", or a newer version of the release", removed
}
