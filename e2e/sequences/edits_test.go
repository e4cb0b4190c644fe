package sequences

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const asEditor = client.FieldOwner("kubectl-edit")

// key is one key of a ConfigMap or Secret.
type key struct {
	ref
	field string
}

// handEdit is a value that no release ships, and the object that last had it.
type handEdit struct {
	value string
	uid   types.UID
}

func edit(k key) step {
	return func(w *world) {
		if line := w.editKey(k); line != "" {
			w.say("%s", line)
		}
	}
}

// editKey returns a line for the transcript, or none if the object does not exist.
func (w *world) editKey(k key) string {
	o := w.get(k.ref)
	if o == nil {
		return ""
	}
	w.editCount++
	// The number is at both ends, so that no value looks like a part of another.
	value := fmt.Sprintf("%02d-%02[1]d-by-hand-%02[1]d-%02[1]d", w.editCount)
	if k.kind == secretKind {
		w.editedSecrets = append(w.editedSecrets, value)
	}
	patch := fmt.Sprintf(`{"data": {%q: %q}}`, k.field, k.encode(value))
	w.note(w.Client.Patch(w.Context(), o, mergePatch(patch), asEditor))
	w.edits[k] = handEdit{value, o.GetUID()}
	return fmt.Sprintf("kubectl edit %s  # %s: %s", k.ref, k.field, value)
}

func (k key) encode(value string) string {
	if k.kind == secretKind {
		return base64Of(value)
	}
	return value
}

// holds reports whether an object, which may be nil, has that value.
func (k key) holds(o object, value string) bool {
	if o == nil {
		return false
	}
	live, _, _ := unstructured.NestedString(o.Object, "data", k.field)
	return live == k.encode(value)
}

// forgetEdits drops the edits that are rightly gone, and follows the others to their present objects.
func (w *world) forgetEdits(excused func(key) bool) {
	for k, e := range maps.Clone(w.edits) {
		if live := w.get(k.ref); k.holds(live, e.value) {
			w.edits[k] = handEdit{e.value, live.GetUID()}
		} else if excused(k) {
			delete(w.edits, k)
		}
	}
}

// mark is an annotation that asks to keep an object.
type mark struct{ name, value string }

var marks = []mark{
	{"helm.sh/resource-policy", "keep"},
	{"staged-installer/prune", "disabled"},
	{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	{"argocd.argoproj.io/sync-options", "Prune=false"},
}

func (m mark) isOn(o object) bool { return o.GetAnnotations()[m.name] == m.value }

func markByHand(r ref, m mark) step {
	return func(w *world) {
		o := w.get(r)
		// To set a shipped mark again changes nothing, so the release may still take that away.
		if o == nil || m.isOn(o) {
			return
		}
		w.say("kubectl annotate %s %s=%s", r, m.name, m.value)
		patch := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, m.name, m.value)
		w.Check(w.Client.Patch(w.Context(), o, mergePatch(patch), client.FieldOwner("kubectl-annotate")))
		w.handMarked[o.GetUID()] = true
	}
}
