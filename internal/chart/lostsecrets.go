package chart

import (
	"cmp"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// A chart that reads a password back from its own Secret has none once that Secret is deleted. An earlier revision then stands in for it.

// misses reports whether the chart has looked in vain for a Secret that the release has had.
func (r *rendering) misses() bool {
	for key, fields := range r.lookups.found {
		if len(fields) == 0 && r.earlierSecret(key) != nil {
			return true
		}
	}
	return false
}

func (r *rendering) earlierSecret(key lookupKey) map[string]any {
	for _, document := range r.known.Earlier {
		o := document.Object
		if key == (lookupKey{"v1", object.Secret.Kind, cmp.Or(o.GetNamespace(), r.known.Namespace), o.GetName()}) && o.GetKind() == key.kind {
			return o.DeepCopy().Object
		}
	}
	return nil
}

// refilled returns each such Secret whose generated keys a rendering leaves empty, as it is rendered and with those keys as they were.
// A value that was given does not come back, since the user may have deleted the Secret to be rid of it.
func (r *rendering) refilled(result generated.Result) map[lookupKey]map[string]any {
	if !r.misses() {
		return nil
	}
	secrets, places := map[lookupKey]map[string]any{}, generated.Places(r.storedValues())
	for key, fields := range r.lookups.found {
		earlier := &object.Object{Object: r.earlierSecret(key)}
		rendered := find(result.Output, earlier).DeepCopy()
		if len(fields) > 0 || rendered == nil {
			continue
		}
		for _, had := range object.KeysOf(earlier) {
			if had.Value != "" && places[had.Object.LeafName(had.LeafPath())] && object.String(rendered.Object, had.Field, had.Key) == "" {
				object.Set(rendered.Object, had.Value, had.Field, had.Key)
				secrets[key] = rendered.Object
			}
		}
	}
	return secrets
}

// emptiesNone reports whether a rendering has a value for each key that has one in the Secrets.
func emptiesNone(result generated.Result, secrets map[lookupKey]map[string]any) bool {
	for _, fields := range secrets {
		secret := &object.Object{Object: fields}
		rendered := object.LeafTexts(find(result.Output, secret))
		for _, key := range object.KeysOf(secret) {
			if key.Value != "" && rendered[key.LeafPath()] == "" {
				return false
			}
		}
	}
	return true
}

// findingInstead returns a lookup that asks standIn, which may return nil, for what the cluster lacks.
func findingInstead(lookup LookupFunc, standIn func(lookupKey) map[string]any) LookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		fields, err := lookup(apiVersion, kind, namespace, name)
		if other := standIn(lookupKey{apiVersion, kind, namespace, name}); len(fields) == 0 && other != nil {
			return other, err
		}
		return fields, err
	}
}
