package sequences

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (w *world) patchWeb(manager client.FieldOwner, patch string) (patched object) {
	if patched = w.get(web); patched != nil {
		w.say("%s patches %s: %s", manager, web, patch)
		w.Check(w.Client.Patch(w.Context(), patched, client.RawPatch(types.JSONPatchType, []byte(patch)), manager))
	}
	return patched
}

func changeImageByHand(w *world) {
	w.patchWeb(asEditor, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "images.test/by-hand"}]`)
}

// addAsPlatform adds an item to an atomic list, and a term to a selector.
func addAsPlatform(w *world) {
	if hasPlatformsPart(w.get(web)) {
		return
	}
	patched := w.patchWeb("platform", `[{"op": "add", "path": "/spec/template/spec/tolerations/0", "value": {"key": "platform"}},
		{"op": "add", "path": "/spec/template/spec/nodeSelector/platform", "value": "yes"}]`)
	// Without a record of what the release has shipped, nobody can tell whose an item is.
	if patched != nil && w.recordIsTrue {
		w.addedTo = patched.GetUID()
	}
}

func hasPlatformsPart(o object) bool {
	if o == nil {
		return false
	}
	pod, _, _ := unstructured.NestedMap(o.Object, "spec", "template", "spec")
	return firstDifference("", map[string]any{
		"tolerations": []any{map[string]any{"key": "platform"}}, "nodeSelector": map[string]any{"platform": "yes"},
	}, pod) == ""
}

func keepsPlatformsPart(o *observation) *fault {
	if now := o.after.byUID(o.world.addedTo); now != nil && !hasPlatformsPart(now) {
		return broken(o.verb+" removes what a platform has added", describe(now)+" has lost it.", o.result)
	}
	return nil
}

// givesShippedValues leaves generated passwords to the promises about those.
func givesShippedValues(o *observation) *fault {
	if o.verb != "apply" || o.second == nil || o.invalid {
		return nil
	}
	w := o.world
	for document := range strings.SplitSeq(w.render(w.values, firstPassword), "\n---\n") {
		shipped := w.Object(document)
		r := ref{shipped.GetKind(), shipped.GetName()}
		if shipped.GetAnnotations()["helm.sh/hook"] != "" || r.kind == jobKind {
			continue
		}
		live := o.after.find(func(live object) bool {
			return (ref{live.GetKind(), live.GetName()}) == r && !w.usersOwn[live.GetUID()] && (live.GetNamespace() == "" || o.isInstalledIn(live.GetNamespace()))
		})
		if live == nil {
			return broken("apply leaves an object out", r.String()+" does not exist.", o.result)
		}
		if path := firstDifference("", o.withoutKept(shipped, r), live.Object); path != "" {
			return broken("apply leaves a field with another value", describe(live)+" differs in "+path, o.result)
		}
	}
	return nil
}

// isInstalledIn takes any namespace for a command without -n, since that goes where the record says.
func (o *observation) isInstalledIn(namespace string) bool {
	return o.namespace == "" || o.world.expand(o.namespace) == namespace
}

// withoutKept returns the fields that must be live: not the password, and no key that the output lists as a hand edit.
func (o *observation) withoutKept(shipped object, r ref) map[string]any {
	data, _, _ := unstructured.NestedStringMap(shipped.Object, "data")
	if r.kind == secretKind {
		data, _, _ = unstructured.NestedStringMap(shipped.Object, "stringData")
		delete(shipped.Object, "stringData")
		delete(data, "password")
	}
	_, listed, _ := strings.Cut(o.second.output, "Hand edits kept:")
	wanted := map[string]any{}
	for field, value := range data {
		isListed := slices.ContainsFunc(strings.Split(listed, "\n"), func(line string) bool {
			return strings.Contains(line, r.kind+"/") && strings.Contains(line, "/"+r.name+" ") && strings.Contains(line, " "+field+": ")
		})
		if !isListed {
			wanted[field] = key{r, field}.encode(value)
		}
	}
	shipped.Object["data"] = wanted
	return shipped.Object
}

// firstDifference returns the path of a shipped value that live lacks, or "". Live may have more fields and items.
func firstDifference(path string, shipped, live any) string {
	switch typed := shipped.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			if found := firstDifference(path+"."+name, typed[name], fields[name]); found != "" {
				return found
			}
		}
	case []any:
		items, _ := live.([]any)
		for n, item := range typed {
			if !slices.ContainsFunc(items, func(other any) bool { return firstDifference(".", item, other) == "" }) {
				return fmt.Sprintf("%s[%d]", path, n)
			}
		}
	default:
		if fmt.Sprint(shipped) != fmt.Sprint(live) {
			return path
		}
	}
	return ""
}
