package plan

import (
	"encoding/json"
	"slices"

	kjson "sigs.k8s.io/json"

	"github.com/staged-installer/installer/internal/object"
)

// releaseFields is a Release without its methods.
type releaseFields Release

// storedRelease has the hooks of rollbacks and uninstalls apart. An older installer would apply them as objects.
type storedRelease struct {
	releaseFields
	LaterHooks []object.Document `json:"laterHooks,omitempty"`
}

// isLaterHook reports whether a hook has no part in an install or an upgrade.
func isLaterHook(o *object.Object) bool {
	return object.IsHook(o) && !object.RunsOn(o, object.OnInstall, object.OnUpgrade)
}

// MarshalJSON implements json.Marshaler.
func (r Release) MarshalJSON() ([]byte, error) {
	stored := storedRelease{releaseFields: releaseFields(r)}
	stored.Documents = slices.DeleteFunc(slices.Clone(r.Documents), func(document object.Document) bool {
		if isLaterHook(document.Object) {
			stored.LaterHooks = append(stored.LaterHooks, document)
		}
		return isLaterHook(document.Object)
	})
	return json.Marshal(stored)
}

// storedDocument decodes an object in one pass. An Object's own method would take four.
type storedDocument struct {
	object.Document
	Fields map[string]any `json:"object"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Release) UnmarshalJSON(data []byte) error {
	var stored struct {
		releaseFields
		Documents  []storedDocument `json:"documents"`
		LaterHooks []storedDocument `json:"laterHooks"`
	}
	err := kjson.UnmarshalCaseSensitivePreserveInts(data, &stored)
	*r = Release(stored.releaseFields)
	for _, document := range slices.Concat(stored.Documents, stored.LaterHooks) {
		document.Object = &object.Object{Object: document.Fields}
		r.Documents = append(r.Documents, document.Document)
	}
	return err
}
