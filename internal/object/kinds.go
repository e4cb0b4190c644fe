package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that the installer treats specially.
var (
	APIService            = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	Autoscaler            = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	ClusterRole           = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}
	ClusterRoleBinding    = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}
	ConfigMap             = schema.GroupKind{Kind: "ConfigMap"}
	CRD                   = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	CronJob               = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	DaemonSet             = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	Deployment            = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	DisruptionBudget      = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	EndpointSlice         = schema.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	Job                   = schema.GroupKind{Group: "batch", Kind: "Job"}
	Lease                 = schema.GroupKind{Group: "coordination.k8s.io", Kind: "Lease"}
	LimitRange            = schema.GroupKind{Kind: "LimitRange"}
	MutatingWebhooks      = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	Namespace             = schema.GroupKind{Kind: "Namespace"}
	Node                  = schema.GroupKind{Kind: "Node"}
	Pod                   = schema.GroupKind{Kind: "Pod"}
	PriorityClass         = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	Quota                 = schema.GroupKind{Kind: "ResourceQuota"}
	ReplicaSet            = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	ReplicationController = schema.GroupKind{Kind: "ReplicationController"}
	Role                  = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
	RoleBinding           = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}
	RuntimeClass          = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	Secret                = schema.GroupKind{Kind: "Secret"}
	Service               = schema.GroupKind{Kind: "Service"}
	ServiceAccount        = schema.GroupKind{Kind: "ServiceAccount"}
	StatefulSet           = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	StorageClass          = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	ValidatingWebhooks    = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}
	Volume                = schema.GroupKind{Kind: "PersistentVolume"}
	VolumeClaim           = schema.GroupKind{Kind: "PersistentVolumeClaim"}
)

// IsWebhookConfiguration reports whether r names an admission webhook configuration.
func (r Ref) IsWebhookConfiguration() bool { return r.Is(MutatingWebhooks, ValidatingWebhooks) }

// KeepsPodsRunning reports whether r names a workload that replaces a pod which is deleted.
func (r Ref) KeepsPodsRunning() bool {
	return r.Is(Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController)
}

// IsWorkload reports whether r names something that runs containers.
func (r Ref) IsWorkload() bool { return r.KeepsPodsRunning() || r.Is(Job, CronJob, Pod) }

// HoldsUserData reports whether deleting r would delete things that the release did not ship.
func (r Ref) HoldsUserData() bool { return r.Is(CRD, Namespace, Volume, VolumeClaim) }

// IsBuiltIn reports whether the API server itself serves r's group.
func (r Ref) IsBuiltIn() bool { return slices.Contains(builtInGroups, r.Group) }

// builtInGroups is a copy of client-go's list, so that pure packages need no client. A test compares the two.
var builtInGroups = []string{
	"", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apps",
	"authentication.k8s.io", "authorization.k8s.io", "autoscaling", "batch", "certificates.k8s.io",
	"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "extensions", "flowcontrol.apiserver.k8s.io",
	"internal.apiserver.k8s.io", "lifecycle.k8s.io", "networking.k8s.io", "node.k8s.io", "policy",
	"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// IsBuiltInClusterScoped tells the scope of built-in kinds where no cluster can be asked.
func (r Ref) IsBuiltInClusterScoped() bool {
	return r.IsBuiltIn() && (r.Group == MutatingWebhooks.Group || slices.Contains(clusterScopedKinds, r.Kind))
}

var clusterScopedKinds = []string{
	"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
	"ClusterTrustBundle", "CustomResourceDefinition", "DeviceClass", "FlowSchema", "IPAddress", "IngressClass",
	"Namespace", "Node", "PersistentVolume", "PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration",
	"ResourceSlice", "RuntimeClass", "ServiceCIDR", "StorageClass", "VolumeAttachment", "VolumeAttributesClass",
}

// IsCaller reports whether r names an object that does nothing but make the API server call a Service.
func (r Ref) IsCaller() bool { return r.IsWebhookConfiguration() || r.Is(APIService) }

// DefinedKind returns the kind that a CRD defines.
func DefinedKind(crd *Object) schema.GroupKind {
	return schema.GroupKind{Group: String(crd.Object, "spec", "group"), Kind: String(crd.Object, "spec", "names", "kind")}
}

// IsAggregated reports whether an object is a ClusterRole whose rules Kubernetes gathers from others.
func IsAggregated(o *Object) bool {
	return KindOf(o) == ClusterRole && Value(o.Object, "aggregationRule") != nil
}
