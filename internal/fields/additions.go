package fields

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Addition is something in an object that the release does not ship.
type Addition struct {
	Object object.Ref
	// Path names the field. For a rule or a subject it ends in the item itself.
	Path string
	// By is the field manager, or "" for what a mutating webhook has added.
	By string
	// Stays is false if the run takes it out.
	Stays bool
}

// Additions returns what others have added. Most of it is no drift, and would otherwise never show.
// Recreates means that the run replaces the object by a new one. Send is nil if it writes nothing.
func (w *Write) Additions(recreates bool) []Addition {
	additions := w.addedFields(recreates)
	for _, one := range w.addedByPlatform() {
		by := cmp.Or(cmp.Or(w.Owners().Others(one.path)...), "a program")
		for _, term := range one.terms {
			text, _ := json.Marshal(term.Value) // It was decoded from JSON.
			additions = append(additions, Addition{Object: w.ref(), Path: one.path.Field(term.Keys...).String() + " " + string(text), By: by, Stays: true})
		}
	}
	return additions
}

func (w *Write) addedFields(recreates bool) []Addition {
	switch ref := w.ref(); {
	case ref.KeepsPodsRunning(), ref.Is(object.CronJob):
		return w.addedToWorkload(recreates)
	case ref.Is(object.Role, object.ClusterRole) && object.Value(w.Shipped.Object, "aggregationRule") == nil:
		return w.addedItems("rules", recreates)
	case ref.Is(object.RoleBinding, object.ClusterRoleBinding):
		return w.addedItems("subjects", recreates)
	}
	return nil
}

func (w *Write) addedToWorkload(recreates bool) (additions []Addition) {
	live, template := w.WithoutIgnored(w.Live), object.FieldPath{}.Field(object.PodTemplatePath(w.ref())...)
	add := func(path object.FieldPath, by string) {
		// These annotations only make pods roll.
		rolls := strings.HasSuffix(path.String(), "/restartedAt") || strings.HasSuffix(path.String(), object.CertificateAnnotation)
		if !rolls && path.In(live) != nil && path.In(w.Shipped) == nil && path.In(w.Previous) == nil {
			additions = append(additions, Addition{Object: w.ref(), Path: path.String(), By: by, Stays: !recreates || by == ""})
		}
	}
	for _, field := range object.FieldsOfOthers(w.Live, w.Manager, template) {
		// Whoever has made the whole workload, as in a restore, holds the server's defaults.
		if !slices.Contains(w.Owners().Others(object.FieldPath{}.Field("spec", "selector")), field.Manager) || field.Path.LastName() == "" {
			add(field.Path, field.Manager)
		}
	}
	// The server's defaults add no named item, so one without an owner is a mutating webhook's.
	for _, path := range object.NamedItems(w.Live, object.Extras(w.Live, w.Shipped)) {
		if strings.HasPrefix(path.String(), template.String()) && !object.IsOwned(w.Live, path) {
			add(path, "")
		}
	}
	return additions
}

// addedItems is for a list that the server keeps as one value, so that an apply puts back all of it.
func (w *Write) addedItems(field string, recreates bool) (additions []Addition) {
	others := w.Owners().Others(object.FieldPath{}.Field(field))
	if len(others) == 0 {
		return nil
	}
	var shipped []map[string]any
	for _, o := range []*object.Object{w.Shipped, w.Previous} {
		if o != nil {
			shipped = append(shipped, object.Maps(o.Object, field)...)
		}
	}
	for _, item := range object.Maps(w.WithoutIgnored(w.Live).Object, field) {
		if !slices.ContainsFunc(shipped, func(own map[string]any) bool { return object.Matches(own, item) }) {
			text, _ := json.Marshal(item) // It was decoded from JSON.
			removed := w.Send != nil && (recreates || w.Send.Object[field] != nil)
			additions = append(additions, Addition{Object: w.ref(), Path: field + " " + string(text), By: others[0], Stays: !removed})
		}
	}
	return additions
}
