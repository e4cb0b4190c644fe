package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// findRivals notes the kinds of which an object leaves or changes, and so may hold what another one needs.
func findRivals(a *Analysis) {
	a.rivals = map[schema.GroupKind]bool{}
	for _, dropped := range a.Dropped {
		if dropped.Stage == Prune && dropped.Live != nil {
			a.rivals[dropped.Ref.GroupKind()] = true
		}
	}
	for _, t := range a.Targets {
		if t.Ref.Is(object.Service) && t.writes() && t.Live != nil && t.changes("spec") {
			a.rivals[object.Service] = true
		}
	}
}

// orderByNeed moves a delete or a write ahead of a write that cannot work without it.
func orderByNeed(a *Analysis) {
	findRivals(a)
	findTemplates(a)
	for _, t := range a.Targets {
		if !t.writes() || !slices.Contains(MovableStages, t.Stage) {
			continue
		}
		orderAfterDroppedPods(a, t)
		if refusal := a.refusalOf(t.Ref); refusal != nil {
			orderAfterDropped(a, t, refusal)
			orderAfterHolders(a, t, refusal)
			orderAfterTemplates(a, t)
		}
	}
	for _, t := range a.Targets {
		t.turn = turnOf(t, nil)
	}
}

// goesBefore moves a delete ahead of a write.
func (d *Dropped) goesBefore(t *Target) {
	if t.Stage.Before(d.Stage) {
		d.Stage, d.Reason = t.Stage, d.Reason+fmt.Sprintf("; %s needs what it holds", t.Ref)
	}
}

func orderAfterDropped(a *Analysis, t *Target, refusal *Refusal) {
	// A quota that the run changes may have the room.
	lacksRoom := refusal.OverQuota && !a.changesQuota(t.Ref.Namespace)
	for i := range a.Dropped {
		dropped := &a.Dropped[i]
		if dropped.Ref.GroupKind() != t.Ref.GroupKind() {
			continue
		}
		holds := t.lacks(dropped.Live, refusal)
		makesRoom := lacksRoom && dropped.Ref.Namespace == t.Ref.Namespace && t.Stage.Before(dropped.Stage)
		switch {
		case dropped.Action == Delete && (holds || makesRoom):
			dropped.goesBefore(t)
			t.follows, lacksRoom = true, false
		case dropped.Action == Leave && holds && dropped.Heir == "":
			t.Stuck = fmt.Sprintf("it needs what %s holds, which is %s", dropped.Ref, dropped.Reason)
		}
	}
}

// orderAfterHolders covers the objects that stay, and whose own writes free what the target needs.
func orderAfterHolders(a *Analysis, t *Target, refusal *Refusal) {
	for _, other := range a.Targets {
		if other != t && other.Ref.GroupKind() == t.Ref.GroupKind() && other.writes() && t.lacks(other.Live, refusal) {
			t.goesAfter(other)
		}
	}
}

func (t *Target) goesAfter(other *Target) {
	t.after, t.follows = append(t.after, other), true
	if t.Stage.Before(other.Stage) && slices.Contains(MovableStages, other.Stage) {
		t.Stage = other.Stage
	}
}

// turnOf counts the writes that must precede a target's, one after the other. Waiting are those that come after it.
func turnOf(t *Target, waiting []*Target) (turn int) {
	for _, other := range t.after {
		if slices.Contains(waiting, other) {
			t.Stuck = fmt.Sprintf("it and %s each need what the other holds, so one must move to a free value first", other.Ref)
		} else {
			turn = max(turn, 1+cmp.Or(other.turn, turnOf(other, append(waiting, t))))
		}
	}
	return turn
}

// orderAfterDroppedPods covers what only the scheduler or the kubelet would refuse: a node's port, or a volume.
// A webhook's old server is left until a new pod is Ready.
func orderAfterDroppedPods(a *Analysis, t *Target) {
	if !t.Ref.IsWorkload() || (!t.startsAnew() && !t.changes("spec.template")) {
		return
	}
	for i := range a.Dropped {
		dropped := &a.Dropped[i]
		if dropped.Action != Delete || dropped.Stage != Prune || (!dropped.Ref.KeepsPodsRunning() && !dropped.Ref.Is(object.Pod)) {
			continue
		}
		held := a.exclusiveTo(dropped.Live)
		if slices.ContainsFunc(a.exclusiveTo(t.Object), func(need string) bool { return slices.Contains(held, need) }) {
			dropped.goesBefore(t)
		}
	}
}

// exclusiveTo names the host ports and the claims that a workload's pods may not be able to share.
func (a *Analysis) exclusiveTo(workload *object.Object) (held []string) {
	pod, _ := object.As[corev1.PodSpec](object.Map(object.PodTemplate(workload), "spec"))
	for _, container := range pod.Containers {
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
		if claim := a.final(ref); claim == nil ||
			(!hasValue(claim.Object["spec"], "ReadWriteMany") && !hasValue(claim.Object["spec"], "ReadOnlyMany")) {
			held = append(held, ref.String())
		}
	}
	return held
}
