package render

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// A chart that looks up its own objects renders otherwise once they exist. It may drop what it makes only when missing,
// change a checksum, or read a certificate back for ever. Each of these is cured by a run that does not find the object.

// renderAgain renders with kept values. An object that the chart makes only while it is missing stays in the release.
func (r *rendering) renderAgain(ctx context.Context, kept []object.Generated, sameInputs bool) (output, error) {
	out, err := r.runAsStored(ctx, kept, sameInputs, r.lookups.lookup)
	isDropped := func(live *object.Object) bool {
		// The author of a hook or a keep mark means the object to outlive its template.
		staysAnyway := (object.IsHook(live) || isMarkedToKeep(live)) && !r.wasUnseen(live)
		return r.owns(live) && !staysAnyway && out.find(live) == nil
	}
	if err != nil || !r.lookups.gave(isDropped) {
		return out, err
	}
	without, err := r.runAsStored(ctx, kept, sameInputs, hiding(r.lookups.lookup, isDropped))
	if err == nil && r.lookups.gave(func(live *object.Object) bool { return isDropped(live) && without.find(live) != nil }) {
		return without, nil
	}
	return out, context.Cause(ctx)
}

// runAsStored does not find the Secrets and ConfigMaps that the stored rendering has made, while they hold just what it gave them.
func (r *rendering) runAsStored(ctx context.Context, kept []object.Generated, sameInputs bool, lookup LookupFunc) (output, error) {
	if len(r.unseen) > 0 {
		wasMade := func(live *object.Object) bool {
			return r.wasUnseen(live) && object.RefOf(live).Is(object.Secret, object.ConfigMap)
		}
		out, _, err := r.runMatched(ctx, kept, sameInputs, hiding(lookup, wasMade))
		if err == nil && !r.lookups.gave(func(live *object.Object) bool { return wasMade(live) && !sameData(out.find(live), live) }) {
			return out, nil
		}
	}
	return r.runRenewing(ctx, kept, sameInputs, lookup)
}

// runRenewing tries once without the Secrets from which the chart reads a kept certificate back.
func (r *rendering) runRenewing(ctx context.Context, kept []object.Generated, sameInputs bool, lookup LookupFunc) (output, error) {
	out, _, err := r.runMatched(ctx, kept, sameInputs, lookup)
	var present, replaced []string
	for _, value := range kept {
		present, replaced = append(present, certificateOf(value).Cert), append(replaced, value.Replaces)
	}
	holdsAny := holdingCertificate(slices.Concat(present, replaced))
	if err != nil || !r.lookups.gave(holdsAny) {
		return out, err
	}
	without, renewed, err := r.runMatched(ctx, kept, sameInputs, hiding(lookup, holdsAny))
	// A Secret that still has the replaced certificate shows that a renewal was cut short.
	// Of two equal runs, the one with the calls lets the next pass do with a single run.
	if err == nil && (renewed || r.lookups.gave(holdingCertificate(replaced)) || maps.Equal(out.texts, without.texts)) {
		return without, nil
	}
	return out, context.Cause(ctx)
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
	return object.ReleaseOf(live) == r.owner || object.HelmReleaseOf(live) == r.release.Name
}

func (r *rendering) wasUnseen(live *object.Object) bool {
	return r.owns(live) && slices.Contains(r.unseen, lookupName(live))
}

func lookupName(o *object.Object) string { return o.GetKind() + "/" + o.GetName() }

func sameData(rendered, live *object.Object) bool {
	return rendered != nil && maps.Equal(object.StringMap(rendered.Object, "data"), object.StringMap(live.Object, "data"))
}

// find returns the rendered form of a live object, or nil.
func (o output) find(live *object.Object) *object.Object {
	for _, file := range o.files {
		for _, document := range file.Documents {
			ours, theirs := document.Object.GetNamespace(), live.GetNamespace()
			if lookupName(document.Object) == lookupName(live) && (ours == "" || theirs == "" || ours == theirs) {
				return document.Object
			}
		}
	}
	return nil
}
