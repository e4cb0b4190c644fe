package fields

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// immutableFields lets a plan foresee the common cases without a dry-run. The server's reply covers all others.
var immutableFields = map[schema.GroupKind][]string{
	object.Deployment: {"spec.selector"},
	object.DaemonSet:  {"spec.selector"},
	object.ReplicaSet: {"spec.selector"},
	object.StatefulSet: {"spec.selector", "spec.serviceName", "spec.podManagementPolicy",
		"spec.volumeClaimTemplates"},
	object.RoleBinding:        {"roleRef"},
	object.ClusterRoleBinding: {"roleRef"},
	object.Secret:             {"type"},

	object.PriorityClass: {"value", "preemptionPolicy"},
	{Group: "networking.k8s.io", Kind: "IngressClass"}: {"spec.controller"},
	object.StorageClass: {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
}

// ImmutableChange returns a field that the write changes and the server will not let change, or "".
func (w *Write) ImmutableChange() string {
	if w.ref().HasKeys() && object.Bool(w.Live.Object, "immutable") {
		if !object.Bool(w.Send.Object, "immutable") || w.ChangesField("data") || w.ChangesField("binaryData") {
			return "immutable data"
		}
	}
	for _, field := range immutableFields[w.ref().GroupKind()] {
		if w.ChangesField(field) {
			return field
		}
	}
	return ""
}
