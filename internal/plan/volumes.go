package plan

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/staged-installer/installer/internal/object"
)

// keepClaimSize leaves a claim as large as it is, since none can shrink.
func (t *Target) keepClaimSize(whole part) {
	live, _ := object.As[corev1.PersistentVolumeClaim](t.Live.Object)
	shipped, _ := object.As[corev1.PersistentVolumeClaim](t.Send.Object)
	if size := live.Spec.Resources.Requests.Storage(); size.Cmp(*shipped.Spec.Resources.Requests.Storage()) > 0 {
		whole.keepLive("spec", "resources", "requests", "storage")
		t.kept = []Edit{{Object: t.Ref, Field: "spec", Key: "resources.requests.storage", Value: size.String()}}
	}
}

// replicasWithVolumes returns a size that someone has scaled a StatefulSet up to, if scaling down would delete claims.
func (t *Target) replicasWithVolumes() (int64, bool) {
	if t.Live == nil || !t.Ref.Is(object.StatefulSet) {
		return 0, false
	}
	deletesClaims := func(o *object.Object) bool {
		set, _ := object.As[appsv1.StatefulSet](o.Object)
		policy := set.Spec.PersistentVolumeClaimRetentionPolicy
		return len(set.Spec.VolumeClaimTemplates) > 0 && policy != nil &&
			policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	}
	replicasOf := func(o *object.Object) int64 { return object.Int(o.Object, 1, "spec", "replicas") }
	// A scale-down from a size that the release itself has shipped is meant.
	byHand := t.previous == nil || replicasOf(t.Live) > replicasOf(t.previous)
	if t.previous == nil && t.owners().ours(object.FieldPath{}.Field("spec", "replicas")) && !t.Adopting {
		byHand = false
	}
	return replicasOf(t.Live), byHand && replicasOf(t.Live) > replicasOf(t.Object) && deletesClaims(t.Object)
}

func (t *Target) keepReplicasWithVolumes(whole part) {
	if replicas, kept := t.replicasWithVolumes(); kept {
		whole.keepLive("spec", "replicas")
		t.kept = []Edit{{Object: t.Ref, Field: "spec", Key: "replicas", Value: strconv.FormatInt(replicas, 10)}}
	}
}

// bindsOnlyForAPod reports whether a claim stays Pending until a pod uses it. The wait for that pod covers the claim.
func bindsOnlyForAPod(a *Analysis, t *Target) bool {
	if !t.Ref.Is(object.VolumeClaim) {
		return false
	}
	claim, _ := object.As[corev1.PersistentVolumeClaim](t.Object.Object)
	if t.Live != nil {
		claim, _ = object.As[corev1.PersistentVolumeClaim](t.Live.Object)
	}
	if claim.Spec.VolumeName != "" {
		return false
	}
	classes := map[object.Ref]bool{}
	for ref := range a.Snapshot.Live {
		classes[ref] = ref.Is(object.StorageClass)
	}
	for ref := range a.targets {
		classes[ref] = ref.Is(object.StorageClass)
	}
	for ref, isClass := range classes {
		if isClass && usesClass(claim, a.final(ref)) {
			mode := object.String(a.final(ref).Object, "volumeBindingMode")
			return mode == string(storagev1.VolumeBindingWaitForFirstConsumer)
		}
	}
	return false
}

func usesClass(claim corev1.PersistentVolumeClaim, class *object.Object) bool {
	if name := claim.Spec.StorageClassName; name != nil {
		return *name == class.GetName()
	}
	return class.GetAnnotations()["storageclass.kubernetes.io/is-default-class"] == "true"
}
