package fields

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Setting is a field of another tool's object that an adoption changes.
type Setting struct {
	Path object.FieldPath
	// Live is its value without the server's defaults, or nil if the adoption adds the field. A Secret's is masked.
	Live any
}

// changedSettings compares all but an object's own metadata. Keys of ConfigMaps and Secrets are compared where hand edits are.
// A CRD has checks of its own, and a Job does not keep running.
func (w *Write) changedSettings() (settings []Setting) {
	if ref := w.ref(); ref.HasKeys() || ref.Is(object.CRD, object.Job) {
		return nil
	}
	var paths []object.FieldPath
	for _, difference := range object.Differences(w.Send, w.Live, w.Manager) {
		if path := difference.Path; !difference.Unsent && !path.Under("metadata") && !path.Under("status") && !w.isAsSent(path) {
			paths = append(paths, path)
		}
	}
	for _, path := range object.Unsent(w.Live, w.Send) {
		isRemoved := w.Owners().Ours(path) && len(w.Owners().Others(path)) == 0
		if isRemoved && withoutDefaults(path.In(w.Live), path, w.Live) != nil && w.wasSentByTool(path) {
			paths = append(paths, path)
		}
	}
	paths = append(paths, w.reorderedVariables()...)
	for _, path := range paths {
		isWithin := func(other object.FieldPath) bool {
			return len(other) < len(path) && path[:len(other)].String() == other.String()
		}
		isListed := func(setting Setting) bool { return setting.Path.String() == path.String() }
		if !slices.ContainsFunc(paths, isWithin) && !slices.ContainsFunc(settings, isListed) {
			settings = append(settings, Setting{path, withoutDefaults(path.In(w.Live), path, w.Live)})
		}
	}
	return settings
}

// reorderedVariables finds the containers whose variables would come in another order. That rolls the pods, and $(NAME) goes by it.
func (w *Write) reorderedVariables() (paths []object.FieldPath) {
	if !w.ref().IsWorkload() {
		return nil
	}
	pod := object.FieldPath{}.Field(object.PodTemplatePath(w.ref())...).Field("spec")
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range object.Maps(object.PodTemplate(w.Send), "spec", list) {
			path := pod.Field(list).Item(object.String(container, "name")).Field("env")
			var places []int
			for _, variable := range object.Maps(container, "env") {
				places = append(places, path.Item(object.String(variable, "name")).IndexIn(w.Live))
			}
			if !slices.IsSorted(slices.DeleteFunc(places, func(at int) bool { return at < 0 })) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// isAsSent reports whether a difference is only one of defaults or spellings.
func (w *Write) isAsSent(path object.FieldPath) bool {
	sent, live := withoutDefaults(path.In(w.Send), path, w.Send), withoutDefaults(path.In(w.Live), path, w.Live)
	if !w.ref().IsBuiltIn() && object.Resembles(path.In(w.Send), path.In(w.Live)) && !w.hasUnsentItems(path) {
		return true // Its schema has the defaults.
	}
	return (sent == nil) == (live == nil) && object.Resembles(sent, live) && object.Resembles(live, sent)
}

func (w *Write) hasUnsentItems(path object.FieldPath) bool {
	sent, _ := path.In(w.Send).([]any)
	live, _ := path.In(w.Live).([]any)
	return len(sent) != len(live)
}

// wasSentByTool tells a setting from a default. A tool that creates an object owns both, and one that applies only what it sends.
func (w *Write) wasSentByTool(path object.FieldPath) bool {
	var last object.Object
	if json.Unmarshal([]byte(w.Live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &last.Object) == nil && path.In(&last) != nil {
		return true
	}
	// The defaults of these are known.
	isOfPods := w.ref().IsWorkload() && (path.Under(object.PodTemplatePath(w.ref())...) || path.Under("spec", "replicas"))
	return isOfPods || object.IsApplied(w.Live, path) || !w.ref().IsBuiltIn() || w.ref().Group == object.Role.Group
}
