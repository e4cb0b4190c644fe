package chart

import (
	"cmp"
	"context"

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

// refilled returns each such Secret as it is rendered, with the earlier text in each empty key that was generated or that an install would write again.
// A value that is no longer given does not come back, since the user may have deleted the Secret to be rid of it.
func (r *rendering) refilled(ctx context.Context, result generated.Result) map[lookupKey]map[string]any {
	if !r.misses() {
		return nil
	}
	install, _ := r.firstInstall(ctx) // Without one, only the generated keys come back.
	secrets, places := map[lookupKey]map[string]any{}, generated.Places(r.storedValues())
	for key, fields := range r.lookups.found {
		earlier := &object.Object{Object: r.earlierSecret(key)}
		rendered := find(result.Output, earlier).DeepCopy()
		if len(fields) > 0 || rendered == nil {
			continue
		}
		for _, had := range object.KeysOf(earlier) {
			isWanted := places[had.Object.LeafName(had.LeafPath())] || had.IsIn(find(install.Output, earlier))
			if had.Value != "" && isWanted && !had.IsFilledIn(rendered) {
				object.Set(rendered.Object, had.Value, had.Field, had.Key)
				secrets[key] = rendered.Object
			}
		}
	}
	return secrets
}

// fillsMore reports whether one rendering has a value for more of the Secrets' keys than another, and for each that the other has.
func fillsMore(one, other generated.Result, secrets map[lookupKey]map[string]any) (more bool) {
	for _, fields := range secrets {
		secret := &object.Object{Object: fields}
		for _, key := range object.KeysOf(secret) {
			inOne, inOther := key.IsFilledIn(find(one.Output, secret)), key.IsFilledIn(find(other.Output, secret))
			if inOther && !inOne {
				return false
			}
			more = more || inOne != inOther
		}
	}
	return more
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
