package plan

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/staged-installer/installer/internal/object"
)

// keep leaves a field as it is live, and lists that as a hand edit.
func (t *Target) keep(whole part, path ...string) {
	whole.keepLive(path...)
	value := fmt.Sprint(object.Value(whole.live, path...))
	t.kept = append(t.kept, Edit{Object: t.Ref, Field: path[0], Key: strings.Join(path[1:], "."), Value: value})
}

// keepRetain leaves a policy that someone has set to Retain, since Delete could destroy a volume at once.
func (t *Target) keepRetain(whole part, path ...string) {
	if object.String(whole.live, path...) == "Retain" && object.String(whole.send, path...) == "Delete" &&
		len(whole.owners.foreign(whole.path.Field(path...))) > 0 {
		t.keep(whole, path...)
	}
}

// keepClaimSize leaves a claim as large as it is, since none can shrink.
func (t *Target) keepClaimSize(whole part) {
	live, _ := object.As[corev1.PersistentVolumeClaim](t.Live.Object)
	shipped, _ := object.As[corev1.PersistentVolumeClaim](t.Send.Object)
	if size := live.Spec.Resources.Requests.Storage(); size.Cmp(*shipped.Spec.Resources.Requests.Storage()) > 0 {
		t.keep(whole, "spec", "resources", "requests", "storage")
	}
}

var whenScaled = []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}

// deletesClaimsOfPods reports whether a StatefulSet, once it is written, deletes the claims of pods that it lets go.
func (t *Target) deletesClaimsOfPods() bool {
	if t.Live == nil || !t.Ref.Is(object.StatefulSet) || len(object.Maps(t.Live.Object, "spec", "volumeClaimTemplates")) == 0 {
		return false
	}
	return cmp.Or(object.String(t.Object.Object, whenScaled...), object.String(t.Live.Object, whenScaled...)) == "Delete"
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

// replicasWithVolumes returns a size that someone has scaled a StatefulSet up to, if scaling down would delete claims.
func (t *Target) replicasWithVolumes() (int64, bool) {
	if !t.deletesClaimsOfPods() {
		return 0, false
	}
	live := object.Int(t.Live.Object, 1, "spec", "replicas")
	return live, live > object.Int(t.Object.Object, 1, "spec", "replicas") && t.isEditedNumber(1, "spec", "replicas")
}

// keepClaimsOfPods leaves the edits of a StatefulSet whose revert would delete claims.
func (t *Target) keepClaimsOfPods(whole part) {
	if _, kept := t.replicasWithVolumes(); kept {
		t.keep(whole, "spec", "replicas")
	}
	if t.deletesClaimsOfPods() && t.isEditedNumber(0, "spec", "ordinals", "start") {
		t.keep(whole, "spec", "ordinals", "start")
	}
	t.keepRetain(whole, whenScaled...)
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
