package fields

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// keepVolumes leaves the edits whose revert could lose a volume, or a part of one.
func (w *Write) keepVolumes(whole part) {
	switch {
	case w.Live == nil:
	case w.ref().Is(object.VolumeClaim) && !safety.IsUnusedClaim(w.Live):
		if path := []string{"spec", "resources", "requests", "storage"}; isLarger(w.Live, w.Shipped, path) {
			w.keep(whole, path...) // No claim can shrink.
		}
	case w.ref().Is(object.Volume):
		path := []string{"spec", "capacity", "storage"}
		if isLarger(w.Live, w.Shipped, path) && (w.Previous == nil || isLarger(w.Live, w.Previous, path)) {
			w.keep(whole, path...)
		}
		w.keepRetain(whole, "spec", "persistentVolumeReclaimPolicy")
	case w.ref().Is(object.StatefulSet):
		w.keepClaimsOfPods(whole)
	}
	if w.ref().Is(object.StatefulSet) {
		w.carry(w.unrestored())
	}
}

// keep leaves a field as it is live, and lists that as a hand edit.
func (w *Write) keep(whole part, path ...string) {
	whole.keepLive(path...)
	// The only field that can be kept by being absent is a number.
	value := fmt.Sprint(cmp.Or(object.Value(whole.live, path...), 0))
	w.Kept = append(w.Kept, record.Edit{Object: w.ref(), Field: path[0], Key: strings.Join(path[1:], "."), Value: value})
}

// keepRetain leaves a policy that someone has set to Retain, since Delete could destroy a volume at once.
func (w *Write) keepRetain(whole part, path ...string) {
	if object.String(whole.live, path...) == "Retain" && object.String(whole.send, path...) == "Delete" &&
		len(whole.owners.Others(whole.path.Field(path...))) > 0 {
		w.keep(whole, path...)
	}
}

func isLarger(o, other *object.Object, path []string) bool {
	size, err := resource.ParseQuantity(fmt.Sprint(object.Value(o.Object, path...)))
	otherSize, otherErr := resource.ParseQuantity(fmt.Sprint(object.Value(other.Object, path...)))
	return err == nil && otherErr == nil && size.Cmp(otherSize) > 0
}

var whenScaled = []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"}

// keepClaimsOfPods leaves the edits of a StatefulSet whose revert would delete claims.
func (w *Write) keepClaimsOfPods(whole part) {
	w.keepRetain(whole, whenScaled...)
	w.keepRetain(whole, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	live, _ := object.As[appsv1.StatefulSetSpec](object.Map(w.Live.Object, "spec"))
	if len(live.VolumeClaimTemplates) == 0 || !w.deletesClaimsOfPods() {
		return
	}
	_, autoscaled := w.autoscaledReplicas()
	grown := int64(ptr.Deref(live.Replicas, 1)) > object.Int(w.Shipped.Object, 1, "spec", "replicas")
	if !autoscaled && grown && w.isEditedNumber(1, "spec", "replicas") {
		w.keep(whole, "spec", "replicas")
	}
	if w.isEditedNumber(0, "spec", "ordinals", "start") {
		w.keep(whole, "spec", "ordinals", "start")
	}
}

// deletesClaimsOfPods reports whether a StatefulSet, once it is updated, may delete the claims of pods that it lets go.
func (w *Write) deletesClaimsOfPods() bool {
	if shipped := object.String(w.Shipped.Object, whenScaled...); shipped != "" {
		return shipped == "Delete"
	}
	path := object.FieldPath{}.Field(whenScaled...)
	isDropped := w.Owners().Ours(path) && len(w.Owners().Others(path)) == 0
	return object.String(w.Live.Object, whenScaled...) == "Delete" && !isDropped
}

// isEditedNumber reports whether a number is neither the shipped one nor that of the last revision.
func (w *Write) isEditedNumber(fallback int64, path ...string) bool {
	live := object.Int(w.Live.Object, fallback, path...)
	if live == object.Int(w.Shipped.Object, fallback, path...) {
		return false
	}
	if w.Previous != nil {
		return live != object.Int(w.Previous.Object, fallback, path...)
	}
	return w.Adopting || !w.Owners().Ours(object.FieldPath{}.Field(path...))
}

// keptBySuccessor returns the kept edits that a new object needs too. Its size and ordinals matter only if it deletes claims.
func (w *Write) keptBySuccessor() []record.Edit {
	return slices.DeleteFunc(slices.Clone(w.Kept), func(edit record.Edit) bool {
		return edit.Value != "Retain" && object.String(w.Shipped.Object, whenScaled...) != "Delete"
	})
}
