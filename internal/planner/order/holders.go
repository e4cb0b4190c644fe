package order

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
)

// holds reports whether a live object, which may be nil, has something for which a target's write is refused.
// Any other refusal is a fault of the new object, and must never cost the old one.
func holds(live *object.Object, t *decide.Target, refusal *plan.Refusal) bool {
	if live == nil {
		return false
	}
	if refusal.Taken == "" {
		return slices.Contains(refusal.ConflictWords, live.GetName())
	}
	// The server names only the first value that is taken, so each other one in such a field counts too.
	wanted, held := object.NamedValues(t.Object.Object["spec"]), object.NamedValues(live.Object["spec"])
	return slices.ContainsFunc(wanted, func(want object.NamedValue) bool {
		return slices.Contains(wanted, object.NamedValue{Field: want.Field, Value: refusal.Taken}) && slices.Contains(held, want)
	})
}

// exclusiveTo names the host ports and the claims that a workload's pods may not be able to share.
func exclusiveTo(d *decide.Decisions, workload *object.Object) (held []string) {
	pod, _ := object.As[corev1.PodSpec](object.Map(object.PodTemplate(workload), "spec"))
	for _, container := range object.MainContainers(pod) {
		for _, port := range container.Ports {
			if port.HostPort != 0 || pod.HostNetwork {
				held = append(held, fmt.Sprint(cmp.Or(port.Protocol, corev1.ProtocolTCP), cmp.Or(port.HostPort, port.ContainerPort)))
			}
		}
	}
	for _, volume := range pod.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		ref := object.NewRef(object.VolumeClaim, workload.GetNamespace(), volume.PersistentVolumeClaim.ClaimName)
		if claim := d.Final(ref); claim == nil ||
			(!object.HasValue(claim.Object["spec"], "ReadWriteMany") && !object.HasValue(claim.Object["spec"], "ReadOnlyMany")) {
			held = append(held, ref.String())
		}
	}
	return held
}
