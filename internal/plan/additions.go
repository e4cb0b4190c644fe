package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Addition is something in a workload, a role or a binding that the release does not ship.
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
func (a *Analysis) Additions() (additions []Addition) {
	for _, t := range a.Targets {
		switch {
		case t.Live == nil || t.Adopting || t.Owner != "" || a.Snapshot.Unseen[t.Ref]:
		case t.Ref.KeepsPodsRunning(), t.Ref.Is(object.CronJob):
			additions = append(additions, t.addedToWorkload()...)
		case t.Ref.Is(object.Role, object.ClusterRole) && object.Value(t.Object.Object, "aggregationRule") == nil:
			additions = append(additions, t.addedItems("rules")...)
		case t.Ref.Is(object.RoleBinding, object.ClusterRoleBinding):
			additions = append(additions, t.addedItems("subjects")...)
		}
	}
	return additions
}

func (t *Target) addedToWorkload() (additions []Addition) {
	live, template := t.withoutIgnored(t.Live), object.FieldPath{}.Field(object.PodTemplatePath(t.Ref)...)
	add := func(path object.FieldPath, by string) {
		// These annotations only make pods roll.
		rolls := strings.HasSuffix(path.String(), "/restartedAt") || strings.HasSuffix(path.String(), certificateAnnotation)
		if !rolls && path.In(live) != nil && path.In(t.Object) == nil && path.In(t.previous) == nil {
			additions = append(additions, Addition{Object: t.Ref, Path: path.String(), By: by, Stays: !t.startsAnew() || by == ""})
		}
	}
	for _, field := range object.FieldsOfOthers(t.Live, t.manager, template) {
		add(field.Path, field.Manager)
	}
	// The server's defaults add no named item, so one without an owner is a mutating webhook's.
	for _, path := range object.NamedItems(t.Live, object.Extras(t.Live, t.Object)) {
		if strings.HasPrefix(path.String(), template.String()) && !object.IsOwned(t.Live, path) {
			add(path, "")
		}
	}
	return additions
}

// addedItems is for a list that the server keeps as one value, so that an apply puts back all of it.
func (t *Target) addedItems(field string) (additions []Addition) {
	others := t.owners().foreign(object.FieldPath{}.Field(field))
	if len(others) == 0 {
		return nil
	}
	var shipped []map[string]any
	for _, o := range []*object.Object{t.Object, t.previous} {
		if o != nil {
			shipped = append(shipped, object.Maps(o.Object, field)...)
		}
	}
	for _, item := range object.Maps(t.withoutIgnored(t.Live).Object, field) {
		if !slices.ContainsFunc(shipped, func(own map[string]any) bool { return object.Matches(own, item) }) {
			text, _ := json.Marshal(item) // It was decoded from JSON.
			removed := t.writes() && (t.startsAnew() || t.Send.Object[field] != nil)
			additions = append(additions, Addition{Object: t.Ref, Path: field + " " + string(text), By: others[0], Stays: !removed})
		}
	}
	return additions
}
