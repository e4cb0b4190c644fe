package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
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

// recreateIfImmutable turns an update that the server will refuse into a re-create, if that loses no data.
// It is a forecast: nothing is deleted until the server has refused the update and accepted the replacement.
func recreateIfImmutable(a *Analysis, t *Target) {
	if t.Action == "" {
		return
	}
	if field := t.immutableChange(); field != "" && a.ask(t.deletion(safety.Recreate)).Yes() {
		t.writeAsNew(Recreate, field+" cannot be changed in place")
	}
}

// orphansPods reports whether a re-create can leave the pods and claims for the successor to take over.
func (t *Target) orphansPods() bool {
	return t.Ref.Is(object.StatefulSet) && !t.changes("spec.selector")
}

// LeavesOldPods reports whether the run changes the pod template of a workload that never rolls its pods.
func (t *Target) LeavesOldPods() bool {
	return t.Ref.Is(object.ReplicaSet, object.ReplicationController) && t.writes() && !t.startsAnew() &&
		object.Int(t.Live.Object, 1, "spec", "replicas") > 0 && t.changes("spec.template")
}

// immutableChange returns a field that the write changes and the server will not let change, or "".
func (t *Target) immutableChange() string {
	if t.Ref.HasKeys() && object.Bool(t.Live.Object, "immutable") {
		if !object.Bool(t.Send.Object, "immutable") || t.changes("data") || t.changes("binaryData") {
			return "immutable data"
		}
	}
	for _, field := range immutableFields[t.Ref.GroupKind()] {
		if t.changes(field) {
			return field
		}
	}
	return ""
}

// writeAsNew composes the object as if none were live, and then adds what must outlive the live one.
func (t *Target) writeAsNew(action Action, reason string) {
	live, saved, edits := t.Live, t.saved, slices.Concat(t.Edits, t.keptBySuccessor(), t.keysOnlyOthersKeep())
	// The saved edits that still hold are among those.
	t.Live, t.saved, t.Edits, t.kept, t.before = nil, nil, nil, nil, nil
	t.compose()
	t.Live, t.saved, t.Action, t.Reason = live, saved, action, reason
	t.carry(edits)
	keepIgnored(t.Send, live, t.Rules.Ignored)
	if replicas, kept := t.autoscaledReplicas(); kept {
		object.Set(t.Send.Object, replicas, "spec", "replicas")
	}
}

// keysOnlyOthersKeep returns the keys that an update leaves alone without their being hand edits: ignored ones that are not shipped.
func (t *Target) keysOnlyOthersKeep() []Edit {
	return slices.DeleteFunc(keysOf(t.Live), func(key Edit) bool {
		return !t.ignores(key) || key.path().In(t.Object) != nil || len(t.owners().foreign(key.path())) == 0
	})
}
