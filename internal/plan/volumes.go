package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// keepVolumes leaves the edits whose revert could lose a volume, or a part of one.
func (t *Target) keepVolumes(whole part) {
	switch {
	case t.Live == nil:
	case t.Ref.Is(object.VolumeClaim) && !safety.IsUnusedClaim(t.Live):
		if path := []string{"spec", "resources", "requests", "storage"}; isLarger(t.Live, t.Object, path) {
			t.keep(whole, path...) // No claim can shrink.
		}
	case t.Ref.Is(object.Volume):
		path := []string{"spec", "capacity", "storage"}
		if isLarger(t.Live, t.Object, path) && (t.previous == nil || isLarger(t.Live, t.previous, path)) {
			t.keep(whole, path...)
		}
		t.keepRetain(whole, "spec", "persistentVolumeReclaimPolicy")
	case t.Ref.Is(object.StatefulSet):
		t.keepClaimsOfPods(whole)
	}
	if t.Ref.Is(object.StatefulSet) {
		t.carry(t.unrestored())
	}
}

// keep leaves a field as it is live, and lists that as a hand edit.
func (t *Target) keep(whole part, path ...string) {
	whole.keepLive(path...)
	// The only field that can be kept by being absent is a number.
	value := fmt.Sprint(cmp.Or(object.Value(whole.live, path...), 0))
	t.kept = append(t.kept, Edit{Object: t.Ref, Field: path[0], Key: strings.Join(path[1:], "."), Value: value})
}

// keepRetain leaves a policy that someone has set to Retain, since Delete could destroy a volume at once.
func (t *Target) keepRetain(whole part, path ...string) {
	if object.String(whole.live, path...) == "Retain" && object.String(whole.send, path...) == "Delete" &&
		len(whole.owners.foreign(whole.path.Field(path...))) > 0 {
		t.keep(whole, path...)
	}
}

func isLarger(o, other *object.Object, path []string) bool {
	size, err := resource.ParseQuantity(fmt.Sprint(object.Value(o.Object, path...)))
	otherSize, otherErr := resource.ParseQuantity(fmt.Sprint(object.Value(other.Object, path...)))
	return err == nil && otherErr == nil && size.Cmp(otherSize) > 0
}

var whenScaled = []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}

// keepClaimsOfPods leaves the edits of a StatefulSet whose revert would delete claims.
func (t *Target) keepClaimsOfPods(whole part) {
	t.keepRetain(whole, whenScaled...)
	t.keepRetain(whole, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	live, _ := object.As[appsv1.StatefulSetSpec](object.Map(t.Live.Object, "spec"))
	if len(live.VolumeClaimTemplates) == 0 || !t.deletesClaimsOfPods() {
		return
	}
	_, autoscaled := t.autoscaledReplicas()
	grown := int64(ptr.Deref(live.Replicas, 1)) > object.Int(t.Object.Object, 1, "spec", "replicas")
	if !autoscaled && grown && t.isEditedNumber(1, "spec", "replicas") {
		t.keep(whole, "spec", "replicas")
	}
	if t.isEditedNumber(0, "spec", "ordinals", "start") {
		t.keep(whole, "spec", "ordinals", "start")
	}
}

// deletesClaimsOfPods reports whether a StatefulSet, once it is updated, may delete the claims of pods that it lets go.
func (t *Target) deletesClaimsOfPods() bool {
	if shipped := object.String(t.Object.Object, whenScaled...); shipped != "" {
		return shipped == "Delete"
	}
	path := object.FieldPath{}.Field(whenScaled...)
	isDropped := t.owners().ours(path) && len(t.owners().foreign(path)) == 0
	return object.String(t.Live.Object, whenScaled...) == "Delete" && !isDropped
}

// isEditedNumber reports whether a number is neither the shipped one nor that of the last revision.
func (t *Target) isEditedNumber(fallback int64, path ...string) bool {
	live := object.Int(t.Live.Object, fallback, path...)
	if live == object.Int(t.Object.Object, fallback, path...) {
		return false
	}
	if t.previous != nil {
		return live != object.Int(t.previous.Object, fallback, path...)
	}
	return t.Adopting || !t.owners().ours(object.FieldPath{}.Field(path...))
}

// keptBySuccessor returns the kept edits that a new object needs too. Its size and ordinals matter only if it deletes claims.
func (t *Target) keptBySuccessor() []Edit {
	return slices.DeleteFunc(slices.Clone(t.kept), func(edit Edit) bool {
		return edit.Value != "Retain" && object.String(t.Object.Object, whenScaled...) != "Delete"
	})
}

// bindsOnlyForAPod reports whether a claim stays Pending until a pod uses it. The wait for that pod covers the claim.
func bindsOnlyForAPod(a *Analysis, t *Target) bool {
	if !t.Ref.Is(object.VolumeClaim) {
		return false
	}
	claim, _ := object.As[corev1.PersistentVolumeClaim](t.Object.Object)
	// A claim without a volume is made anew for a class that the release names, or no longer names.
	namesClass := claim.Spec.StorageClassName != nil || (object.FieldPath{}.Field("spec", "storageClassName").In(t.previous) != nil)
	if t.Live != nil && (!safety.IsUnusedClaim(t.Live) || !namesClass) {
		claim, _ = object.As[corev1.PersistentVolumeClaim](t.Live.Object)
	}
	if claim.Spec.VolumeName != "" {
		return false
	}
	for _, ref := range slices.Concat(object.SortedRefs(a.targets), object.SortedRefs(a.Snapshot.Live)) {
		if ref.Is(object.StorageClass) && usesClass(claim, a.final(ref)) {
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
