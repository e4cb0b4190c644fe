package render

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// locator returns file:line of a field in a document.
type locator func(path ...string) string

func (at locator) below(prefix ...string) locator {
	return func(path ...string) string { return at(slices.Concat(prefix, path)...) }
}

// objectsIn returns the objects in one decoded document, which may be a list.
func objectsIn(value any, at locator) (Decoded, error) {
	if value == nil {
		return Decoded{}, nil
	}
	if list, isList := value.([]any); isList {
		return objectsInList(list, at)
	}
	fields, isMap := value.(map[string]any)
	if !isMap {
		return Decoded{}, fmt.Errorf("%s: this is plain text, not a Kubernetes object; remove it or make it a comment", at())
	}
	o := &object.Object{Object: fields}
	if isObjectList(o) {
		return objectsInItems(o, at)
	}
	if hook := object.String(fields, "metadata", "annotations", "helm.sh/hook"); isSkippedHook(o) {
		return Decoded{Notices: []string{fmt.Sprintf("%s: skipped %s, a Helm %s hook", at(), object.RefOf(o), hook)}}, nil
	}
	if err := cmp.Or(checkIdentity(o, at), checkTexts(o, at), checkPorts(o, at)); err != nil {
		return Decoded{}, err
	}
	tidy(o)
	return Decoded{Documents: []object.Document{{Object: o, Origin: at()}}}, nil
}

// isObjectList tells a list of objects from a custom resource, such as an AllowList, that has a name and items.
func isObjectList(o *object.Object) bool {
	_, hasItems := o.Object["items"]
	kind, isList := strings.CutSuffix(o.GetKind(), "List")
	return hasItems && isList && (o.GetName() == "" || object.RefOf(o).IsBuiltIn() ||
		slices.ContainsFunc(object.Maps(o.Object, "items"), func(item map[string]any) bool {
			return item["kind"] == kind && item["apiVersion"] == o.GetAPIVersion()
		}))
}

func objectsInItems(list *object.Object, at locator) (Decoded, error) {
	// The API server leaves the kind out of the items of a ConfigMapList, and kubectl fills it in.
	for _, item := range object.Maps(list.Object, "items") {
		if kind := strings.TrimSuffix(list.GetKind(), "List"); kind != "" && item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"], item["apiVersion"] = kind, list.GetAPIVersion()
		}
	}
	decoded, err := objectsIn(list.Object["items"], at.below("items"))
	if list.GetName() != "" {
		decoded.Notices = append(decoded.Notices,
			fmt.Sprintf("%s: the name of a %s has no meaning; its items are applied", at(), list.GetKind()))
	}
	return decoded, err
}

// isSkippedHook reports whether a Helm hook is a test, or of a kind that is applied only as an ordinary object,
// and then is for neither an install nor an upgrade.
func isSkippedHook(o *object.Object) bool {
	phases := strings.Join(object.HookPhases(o), ",")
	return phases != "" && !object.IsHook(o) && !strings.Contains(phases, "install") && !strings.Contains(phases, "upgrade")
}

func objectsInList(list []any, at locator) (Decoded, error) {
	if len(list) > maxDocuments {
		return Decoded{}, errTooManyObjects
	}
	var all Decoded
	errs := make([]error, len(list))
	for i, item := range list {
		var decoded Decoded
		decoded, errs[i] = objectsIn(item, at.below(strconv.Itoa(i)))
		all.add(decoded)
	}
	return all, object.JoinErrors(errs)
}

var identityFields = [][]string{
	{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "generateName"}, {"metadata", "namespace"},
}

func checkIdentity(o *object.Object, at locator) error {
	if object.Value(o.Object, "sops", "mac") != nil {
		return fmt.Errorf("%s: this document is encrypted with SOPS, and cannot be decrypted in a chart, kustomization or archive, nor for an operator; "+
			"give it as a source of its own", at("sops"))
	}
	for _, path := range identityFields {
		if err := checkText(o.Object, at, path...); err != nil {
			return err
		}
	}
	_, versionErr := schema.ParseGroupVersion(o.GetAPIVersion())
	switch {
	case o.GetAPIVersion() == config.APIVersion:
		return fmt.Errorf("%s: this is the installer's own config; give it with -c", at())
	case strings.HasPrefix(o.GetAPIVersion(), "kustomize.config.k8s.io/"):
		return fmt.Errorf("%s: a kustomization is built only when the source is its own folder; name that folder", at())
	case o.GetKind() == "":
		return fmt.Errorf("%s: %w", at(), errNoKind)
	case o.GetAPIVersion() == "":
		return fmt.Errorf("%s: the %s has no apiVersion; add one", at(), o.GetKind())
	case versionErr != nil:
		return fmt.Errorf("%s: apiVersion %q must be VERSION or GROUP/VERSION", at("apiVersion"), o.GetAPIVersion())
	case o.GetName() == "" && o.GetGenerateName() == "":
		return fmt.Errorf("%s: the %s has no name; add metadata.name", at(), o.GetKind())
	case strings.ContainsAny(o.GetName()+o.GetGenerateName()+o.GetNamespace(), "/%"),
		o.GetName() == ".", o.GetName() == "..":
		return fmt.Errorf("%s: a name or namespace cannot hold / or %%, or be . or ..; rename the %s",
			at("metadata"), o.GetKind())
	}
	return nil
}

// checkTexts finds values that must be text. It never quotes one, since it may be a Secret's.
func checkTexts(o *object.Object, at locator) error {
	paths := [][]string{{"metadata", "labels"}, {"metadata", "annotations"}}
	if ref := object.RefOf(o); ref.Is(object.ConfigMap, object.Secret) {
		paths = append(paths, []string{"data"}, []string{"stringData"}, []string{"binaryData"})
	} else if ref.Is(object.Service) {
		paths = append(paths, []string{"spec", "selector"})
	} else if template := object.PodTemplatePath(ref); template != nil {
		paths = append(paths, []string{"spec", "selector", "matchLabels"},
			slices.Concat(template, []string{"metadata", "labels"}),
			slices.Concat(template, []string{"metadata", "annotations"}),
			slices.Concat(template, []string{"spec", "nodeSelector"}))
	}
	for _, path := range paths {
		texts := object.Map(o.Object, path...)
		if texts == nil && object.Value(o.Object, path...) != nil {
			return fmt.Errorf("%s: %s must be a map of keys to text", at(path...), strings.Join(path, "."))
		}
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			if err := checkText(o.Object, at, append(path, key)...); err != nil {
				return err
			}
			if texts[key] == nil {
				texts[key] = ""
			}
		}
	}
	return checkBase64(o, at)
}

func checkText(fields map[string]any, at locator, path ...string) error {
	switch object.Value(fields, path...).(type) {
	case string, nil:
		return nil
	}
	return fmt.Errorf("%s: %s must be text; put the value in quotes", at(path...), strings.Join(path, "."))
}

func checkBase64(o *object.Object, at locator) error {
	field := map[schema.GroupKind]string{object.Secret: "data", object.ConfigMap: "binaryData"}[object.KindOf(o)]
	values := object.StringMap(o.Object, field)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		plain, err := base64.StdEncoding.DecodeString(values[key])
		if err != nil {
			return fmt.Errorf("%s: %s.%s is not base64; encode it", at(field, key), field, key)
		}
		// The server drops line breaks, and values are compared with what it returns.
		object.Set(o.Object, base64.StdEncoding.EncodeToString(plain), field, key)
	}
	return nil
}

// checkPorts finds a Service's repeated ports, which the server refuses from any client.
func checkPorts(o *object.Object, at locator) error {
	if object.KindOf(o) != object.Service {
		return nil
	}
	seen := map[string]bool{}
	for i, port := range object.Maps(o.Object, "spec", "ports") {
		key := fmt.Sprintf("%v/%s", port["port"], cmp.Or(object.String(port, "protocol"), "TCP"))
		if seen[key] && port["port"] != nil {
			return fmt.Errorf("%s: duplicate port %s, which the API server refuses; remove one",
				at("spec", "ports", strconv.Itoa(i)), key)
		}
		seen[key] = true
	}
	return nil
}

var errNoKind = errors.New("the document has no kind; add one or remove the document")
