package facts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// BindsOnlyForAPod reports whether a claim stays Pending until a pod uses it. The wait for that pod covers the claim.
func (f *Facts) BindsOnlyForAPod(t *Target) bool {
	if !t.Ref.Is(object.VolumeClaim) {
		return false
	}
	claim, _ := object.As[corev1.PersistentVolumeClaim](t.Object.Object)
	// A claim without a volume is made anew for a class that the release names, or no longer names.
	namesClass := claim.Spec.StorageClassName != nil || (object.FieldPath{}.Field("spec", "storageClassName").In(t.Previous) != nil)
	if t.Live != nil && (!safety.IsUnusedClaim(t.Live) || !namesClass) {
		claim, _ = object.As[corev1.PersistentVolumeClaim](t.Live.Object)
	}
	if claim.Spec.VolumeName != "" {
		return false
	}
	for _, ref := range slices.Concat(object.SortedRefs(f.index), object.SortedRefs(f.Snapshot.Live)) {
		if ref.Is(object.StorageClass) && usesClass(claim, f.Final(ref)) {
			mode := object.String(f.Final(ref).Object, "volumeBindingMode")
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
