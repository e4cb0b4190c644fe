package chart

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// A chart that looks up its own objects renders otherwise once they exist. It may drop what it makes only when missing,
// change a checksum, or read a value back for ever. Each of these is cured by a run that does not find the object.

// resolve renders with the values that the release should have.
func (r *rendering) resolve(ctx context.Context) (generated.Result, error) {
	lookup := LookupFunc(r.lookups.lookup)
	if shipped := r.cluster.AsFirstInstall; shipped != nil {
		isOwn := func(live *object.Object) bool { return r.owns(live) || shipped[object.RefOf(live)] }
		return generated.Resolve(r.runner(ctx, hiding(lookup, isOwn)), r.known)
	}
	result, err := r.keepingOwn(ctx, lookup, r.storedValues())
	if err != nil && r.misses() {
		// A chart may refuse to upgrade without its Secret, which the last revision has.
		lookup = findingInstead(lookup, r.earlierSecret)
		result, err = r.keepingOwn(ctx, lookup, r.storedValues())
	} else if refilled := r.refilled(ctx, result); len(refilled) > 0 {
		// Another chart goes on, and leaves the password empty.
		finding := findingInstead(lookup, func(key lookupKey) map[string]any { return runtime.DeepCopyJSON(refilled[key]) })
		if restored, err := r.keepingOwn(ctx, finding, r.storedValues()); err == nil && fillsMore(restored, result, refilled) {
			lookup, result = finding, restored
		}
	}
	readsBack := r.lookups.gave(func(live *object.Object) bool { return object.RefOf(live).HasKeys() })
	hasNoRecord := len(r.known.Stored) == 0
	if err == nil && ((hasNoRecord && (readsBack || r.release.IsUpgrade)) || (readsBack && len(r.known.Regenerate) > 0)) {
		result, err = r.withFirstInstall(ctx, lookup, result)
	}
	for _, entry := range r.known.Regenerate {
		if err == nil && !slices.Contains(result.Regenerated, entry) {
			err = fmt.Errorf("--regenerate %s: the chart generates no value there; write it as Secret/NAMESPACE/NAME:KEY", entry)
		}
	}
	return result, err
}

func (r *rendering) storedValues() (values []object.Generated) {
	for _, stored := range r.known.Stored {
		values = append(values, stored.Generated...)
	}
	return values
}

// firstInstall renders an install that finds nothing.
func (r *rendering) firstInstall(ctx context.Context) (generated.Result, error) {
	install := *r.templates
	install.release.IsInstall, install.release.IsUpgrade = true, false
	return generated.Resolve(install.runner(ctx, nothing), r.known)
}

// withFirstInstall learns what is generated from a first install.
// It then renders again, and a key that --regenerate names reads back as that run has made it.
func (r *rendering) withFirstInstall(ctx context.Context, lookup LookupFunc, plain generated.Result) (generated.Result, error) {
	first, err := r.firstInstall(ctx)
	if err != nil {
		return plain, context.Cause(ctx) // The chart cannot do without what it looks up.
	}
	result := plain
	if len(first.Regenerated) > 0 || slices.ContainsFunc(first.Values, func(value object.Generated) bool { return generated.CertificateOf(value) != "" }) {
		result, err = r.keepingOwn(ctx, regenerating(lookup, first), first.Values)
	}
	used := slices.DeleteFunc(slices.Clone(result.Values), func(value object.Generated) bool { return value.Call == "" })
	result.Values = generated.WithSpares(used, slices.Concat(first.Values, result.Values))
	result.Regenerated = append(result.Regenerated, first.Regenerated...)
	return result, err
}

func regenerating(lookup LookupFunc, first generated.Result) LookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		fields, err := lookup(apiVersion, kind, namespace, name)
		live := &object.Object{Object: fields}
		for _, key := range object.KeysOf(find(first.Output, live)) {
			if slices.ContainsFunc(first.Regenerated, func(entry string) bool {
				_, names := generated.Names(entry, object.RefOf(live), key.Key)
				return names
			}) {
				object.Set(fields, key.Value, key.Field, key.Key)
			}
		}
		return fields, err
	}
}

// keepingOwn keeps in the release an object that the chart makes only while it is missing. Kept tells which certificates are generated.
func (r *rendering) keepingOwn(ctx context.Context, lookup LookupFunc, kept []object.Generated) (generated.Result, error) {
	result, err := r.asStored(ctx, lookup, kept)
	isDropped := func(live *object.Object) bool {
		// The author of a hook or a keep mark means the object to outlive its template.
		staysAnyway := (object.IsHook(live) || isMarkedToKeep(live)) && !r.wasNotFound(live)
		return r.owns(live) && !staysAnyway && find(result.Output, live) == nil
	}
	if err != nil || !r.lookups.gave(isDropped) {
		return result, err
	}
	without, err := r.asStored(ctx, hiding(lookup, isDropped), kept)
	if err == nil && r.lookups.gave(func(live *object.Object) bool { return isDropped(live) && find(without.Output, live) != nil }) {
		return without, nil
	}
	return result, context.Cause(ctx)
}

// asStored does not find the Secrets and ConfigMaps that the stored rendering has made, while they hold just what it gave them.
func (r *rendering) asStored(ctx context.Context, lookup LookupFunc, kept []object.Generated) (generated.Result, error) {
	if len(r.notFound) > 0 {
		wasMade := func(live *object.Object) bool { return r.wasNotFound(live) && object.RefOf(live).HasKeys() }
		result, err := generated.Resolve(r.runner(ctx, hiding(lookup, wasMade)), r.known)
		if err == nil && result.Replayed && r.remakes(result, wasMade) {
			return result, nil
		}
	}
	result, err := r.renewing(ctx, lookup, kept)
	// An install without a record of ours was made when the chart found none of its own.
	isOwn := func(live *object.Object) bool { return r.owns(live) && object.RefOf(live).HasKeys() }
	if err == nil && len(r.known.Stored) == 0 && !r.release.IsUpgrade && r.lookups.gave(isOwn) {
		first, err := generated.Resolve(r.runner(ctx, hiding(lookup, isOwn)), r.known)
		if err == nil && len(first.Unclear) == 0 && r.remakes(first, isOwn) {
			return first, nil
		}
	}
	return result, err
}

// remakes reports whether a rendering has the data of each object that it did not find.
func (r *rendering) remakes(result generated.Result, isHidden liveTest) bool {
	return !r.lookups.gave(func(live *object.Object) bool { return isHidden(live) && !sameData(find(result.Output, live), live) })
}

// renewing tries once without the Secrets from which the chart reads a kept certificate back.
func (r *rendering) renewing(ctx context.Context, lookup LookupFunc, kept []object.Generated) (generated.Result, error) {
	result, err := generated.Resolve(r.runner(ctx, lookup), r.known)
	var present, replaced []string
	for _, value := range kept {
		present, replaced = append(present, generated.CertificateOf(value)), append(replaced, value.Replaces)
	}
	holdsAny := holdingCertificate(slices.Concat(present, replaced))
	if err != nil || !r.lookups.gave(holdsAny) {
		return result, err
	}
	without, err := generated.Resolve(r.runner(ctx, hiding(lookup, holdsAny)), r.known)
	// A Secret that still has the replaced certificate shows that a renewal was cut short.
	// Of two equal runs, the one with the calls lets the next pass do with a single run.
	if err == nil && (without.Renewed || r.lookups.gave(holdingCertificate(replaced)) || result.Digest == without.Digest) {
		return without, nil
	}
	return result, context.Cause(ctx)
}

func holdingCertificate(pems []string) liveTest {
	return func(live *object.Object) bool {
		for _, encoded := range object.StringMap(live.Object, "data") {
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			if slices.ContainsFunc(pems, func(pem string) bool { return pem != "" && strings.Contains(string(plain), pem) }) {
				return true
			}
		}
		return false
	}
}

func (r *rendering) owns(live *object.Object) bool {
	return object.ReleaseOf(live) == r.source.Release.Name || object.HelmReleaseOf(live) == r.release.Name
}

func (r *rendering) wasNotFound(live *object.Object) bool {
	return r.owns(live) && slices.Contains(r.notFound, lookupName(live))
}

func lookupName(o *object.Object) string { return o.GetKind() + "/" + o.GetName() }

func sameData(rendered, live *object.Object) bool {
	return rendered != nil && maps.Equal(object.StringMap(rendered.Object, "data"), object.StringMap(live.Object, "data"))
}

// find returns the rendered form of a live object, or nil.
func find(out generated.Output, live *object.Object) *object.Object {
	for _, documents := range out.Files {
		for _, document := range documents {
			ours, theirs := document.Object.GetNamespace(), live.GetNamespace()
			if lookupName(document.Object) == lookupName(live) && (ours == "" || theirs == "" || ours == theirs) {
				return document.Object
			}
		}
	}
	return nil
}
