package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

var immutableFields = map[schema.GroupKind][]string{
	object.Deployment:         {"spec.selector"},
	object.DaemonSet:          {"spec.selector"},
	object.ReplicaSet:         {"spec.selector"},
	object.StatefulSet:        {"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"},
	object.RoleBinding:        {"roleRef"},
	object.ClusterRoleBinding: {"roleRef"},
	object.Secret:             {"type"},
	object.Service:            {"spec.clusterIP"},

	{Group: "scheduling.k8s.io", Kind: "PriorityClass"}: {"value", "preemptionPolicy"},
	{Group: "networking.k8s.io", Kind: "IngressClass"}:  {"spec.controller"},
	{Group: "storage.k8s.io", Kind: "StorageClass"}:     {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
}

// immutableChange returns a field that the write changes and the server will not let change, or "".
// It is a forecast: nothing is deleted until the server has refused the update and accepted the replacement.
func (p *Plan) immutableChange(t *Target) string {
	if p.WhyPrecious(t.Live) != "" && (!t.Ref.Is(object.StatefulSet) || p.ChangesSelector(t)) {
		return ""
	}
	if t.Ref.Is(object.ConfigMap, object.Secret) && object.Bool(t.Live.Object, "immutable") {
		if !object.Bool(t.Send.Object, "immutable") || p.changes(t, "data") || p.changes(t, "binaryData") {
			return "immutable data"
		}
	}
	for _, field := range immutableFields[t.Ref.GroupKind()] {
		if p.changes(t, field) {
			return field
		}
	}
	return ""
}

// ChangesSelector reports whether the write gives a workload another selector.
func (p *Plan) ChangesSelector(t *Target) bool { return p.changes(t, "spec.selector") }

// changes reports whether the write sets a field to something new, or drops a part of it.
func (p *Plan) changes(t *Target, field string) bool {
	path := strings.Split(field, ".")
	sent, live := object.Value(t.Send.Object, path...), object.Value(t.Live.Object, path...)
	if sent != "" && !object.Matches(sent, live) {
		return true
	}
	if field == "spec.selector" {
		return !object.Matches(live, sent)
	}
	if previous := p.History.Previous[t.Ref]; previous != nil {
		before := object.Value(previous.Object, path...)
		return object.Matches(before, live) && !object.Matches(before, object.Value(t.Object.Object, path...))
	}
	return false
}
