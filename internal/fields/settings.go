package fields

import (
	"maps"
	"regexp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Setting is a field of another tool's object that an adoption changes.
type Setting struct {
	Path object.FieldPath
	// Live is its value without the server's defaults, or nil if the adoption adds the field. A Secret's is masked.
	Live any
}

// changedSettings leaves the keys of ConfigMaps and Secrets to where hand edits are found. A CRD has checks of its own,
// a Job does not keep running, and no write changes a Namespace's spec.
func (w *Write) changedSettings() []Setting {
	switch ref := w.ref(); {
	case !w.Adopting, w.Live == nil, ref.Is(object.CRD, object.Job):
		return nil
	case ref.HasKeys(), ref.Is(object.Namespace):
		return w.changedMetadata()
	case ref.IsWebhookConfiguration():
		return append(slices.DeleteFunc(w.changedContent(), func(setting Setting) bool { return !w.isPolicyOfTool(setting.Path) }), w.changedMetadata()...)
	}
	return append(w.changedContent(), w.changedMetadata()...)
}

// marks are the labels and annotations in which tools keep their own books.
var marks = regexp.MustCompile(`^(app\.kubernetes\.io/(managed-by|instance|version)|kubernetes\.io/metadata\.name|deprecated\.daemonset\..*|manifestival|` +
	`([\w.-]+\.)?(helm\.sh|argoproj\.io|fluxcd\.io|kubectl\.kubernetes\.io|deployment\.kubernetes\.io|cattle\.io|pulumi\.com|k14s\.io|staged-installer)/.*|` +
	`.*(last-applied|hash|checksum)[\w-]*)$`)

// changedMetadata finds the labels and annotations that would go or change. Some steer a load balancer, or give an account its identity.
func (w *Write) changedMetadata() (settings []Setting) {
	for _, field := range []string{"labels", "annotations"} {
		live, sent := object.StringMap(w.Live.Object, "metadata", field), object.StringMap(w.Send.Object, "metadata", field)
		for _, key := range slices.Sorted(maps.Keys(live)) {
			path := object.FieldPath{}.Field("metadata", field, key)
			value, isSent := sent[key]
			if !marks.MatchString(key) && ((isSent && value != live[key]) || (!isSent && w.isToolsAlone(path))) {
				settings = append(settings, Setting{path, live[key]})
			}
		}
	}
	return settings
}

// isToolsAlone reports whether nobody else holds a field, so that it goes unless it is sent.
func (w *Write) isToolsAlone(path object.FieldPath) bool {
	return w.Owners().Ours(path) && len(w.Owners().Others(path)) == 0
}

func (w *Write) changedContent() (settings []Setting) {
	var paths []object.FieldPath
	stored := asStored(w.Send)
	for _, difference := range object.Differences(w.Send, w.Live, w.Manager) {
		if path := difference.Path; !difference.Unsent && !path.Under("metadata") && !path.Under("status") && !w.isAsSent(path, stored) {
			paths = append(paths, path)
		}
	}
	for _, path := range object.Unsent(w.Live, w.Send) {
		// A tool that creates an object owns the server's defaults too.
		if w.isToolsAlone(path) && withoutDefaults(path.In(w.Live), path, w.Live) != nil {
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

// isPolicyOfTool reports whether a field says what a webhook enforces, and only the other tool has set it. The rest is its server's.
func (w *Write) isPolicyOfTool(path object.FieldPath) bool {
	const depth = 3 // webhooks[name].field
	return len(path) >= depth && slices.Contains([]string{"failurePolicy", "rules", "namespaceSelector", "objectSelector"}, path[:depth].LastName()) &&
		w.isToolsAlone(path[:depth])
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
func (w *Write) isAsSent(path object.FieldPath, stored *object.Object) bool {
	sent, live := withoutDefaults(path.In(stored), path, stored), withoutDefaults(path.In(w.Live), path, w.Live)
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
