package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

var documentMarker = regexp.MustCompile(`(?m)\A(?s:.*\S.*)^---`)

// patch applies one entry of patches with kustomize's own filters.
func (l *Loaded) patch(patch config.Patch, namespace string) error {
	parsed, err := kyaml.Parse(patch.Patch)
	if err != nil {
		return fmt.Errorf("%s: the patch is malformed: %w", patch.Place, withoutValues(err, nil))
	}
	if _, err := l.aliases.Spend(parsed.YNode()); err != nil {
		return fmt.Errorf("%s: %w", patch.Place, err)
	}
	isJSONPatch := parsed.YNode().Kind == kyaml.SequenceNode
	target := patch.Target
	switch {
	case documentMarker.MatchString(patch.Patch):
		return fmt.Errorf("%s: the patch has several documents; give each an entry of its own", patch.Place)
	case !isJSONPatch && parsed.YNode().Kind != kyaml.MappingNode:
		return fmt.Errorf("%s: patch must hold the patch itself, not the name of a file", patch.Place)
	case target == nil && (isJSONPatch || parsed.GetKind() == "" || parsed.GetName() == ""):
		return fmt.Errorf("%s: the patch needs a target, or a kind and a name of its own", patch.Place)
	case target == nil:
		target = &config.Target{
			Kind:      regexp.QuoteMeta(parsed.GetKind()),
			Name:      regexp.QuoteMeta(parsed.GetName()),
			Namespace: regexp.QuoteMeta(parsed.GetNamespace()),
		}
	}
	err = l.eachTarget(*target, patch.Place, namespace, func(document *object.Document) error {
		// Each target gets its own copy of what the aliases stand for.
		if _, err := l.aliases.Spend(parsed.YNode()); err != nil {
			return err
		}
		var filter kio.Filter = patchjson6902.Filter{Patch: patch.Patch}
		if !isJSONPatch {
			merge, err := aimedAt(parsed, document.Object)
			if err != nil {
				return err
			}
			filter = patchstrategicmerge.Filter{Patch: merge}
		}
		blame(document, patch.Place)
		return applyFilter(filter, document)
	})
	l.Documents = slices.DeleteFunc(l.Documents, func(document object.Document) bool { return document.Object == nil })
	return err
}

// aimedAt gives a merge patch the identity of its target, so that it renames nothing.
func aimedAt(patch *kyaml.RNode, o *object.Object) (*kyaml.RNode, error) {
	patch = patch.Copy()
	patch.SetApiVersion(o.GetAPIVersion())
	patch.SetKind(o.GetKind())
	return patch, errors.Join(patch.SetName(o.GetName()), patch.SetNamespace(o.GetNamespace()))
}

// applyFilter leaves the document without an object if the patch deletes it.
func applyFilter(filter kio.Filter, document *object.Document) error {
	encoded, err := document.Object.MarshalJSON()
	if err != nil {
		return err
	}
	node, err := kyaml.Parse(string(encoded))
	if err != nil {
		return err
	}
	patching.Lock()
	patched, err := filter.Filter([]*kyaml.RNode{node})
	patching.Unlock()
	if err != nil {
		return withoutValues(err, secretsOf(node.YNode()))
	}
	if len(patched) == 0 || patched[0].IsNilOrEmpty() {
		document.Object = nil
		return nil
	}
	decoded, err := chunk{file: "as patched", line: 1}.decodeNode(patched[0].YNode())
	if document.Object = nil; len(decoded.Documents) > 0 {
		document.Object = decoded.Documents[0].Object
	}
	return err
}

var patching sync.Mutex
