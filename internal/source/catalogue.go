package source

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/manifests"
)

// entry is one release of the catalogue. manifests/catalogue.yaml describes its fields.
type entry struct {
	Notice string
	Files  []struct{ URL, Stage string }
	Denies []struct {
		Webhook string
		Object  *object.Object
	}
	Filled []struct {
		Kind string
		Path object.Pointer
	}
	Kubernetes []struct{ From, Least string }

	ref     string
	version *version.Version
}

var catalogue = sync.OnceValue(func() map[string]entry {
	var entries map[string]entry
	if err := yaml.UnmarshalStrict(manifests.Catalogue, &entries); err != nil {
		panic("the embedded catalogue is malformed: " + err.Error())
	}
	return entries
})

// CatalogueName returns the name of the catalogue entry that a source refers to, or "".
func CatalogueName(ref string) string {
	name, _, versioned := strings.Cut(ref, "@")
	if _, known := catalogue()[name]; !known || !versioned || strings.ContainsAny(ref, `/\`) || isManifestName(ref) {
		return ""
	}
	return name
}

func isCatalogued(ref string) bool { return CatalogueName(ref) != "" }

// lookUp returns nil for a source that is not from the catalogue.
func lookUp(ref string) (*entry, error) {
	name := CatalogueName(ref)
	if name == "" {
		return nil, nil
	}
	found := catalogue()[name]
	parsed, err := version.ParseSemantic(strings.TrimPrefix(ref, name+"@"))
	if err != nil {
		return nil, fmt.Errorf("%s: give an exact version, as in %s@v1.2.3", ref, name)
	}
	found.ref, found.version = ref, parsed
	return &found, nil
}

var likeAnEntry = regexp.MustCompile(`(?:^|/)([a-z][a-z-]*)(@v?\d[\w.-]*)?$`)

// catalogueHint helps with a path that does not exist and may be a misspelt entry.
func catalogueHint(ref string) string {
	match := likeAnEntry.FindStringSubmatch(ref)
	if match == nil {
		return ""
	}
	if _, known := catalogue()[match[1]]; !known && match[2] == "" {
		return ""
	}
	names := slices.Sorted(maps.Keys(catalogue()))
	return fmt.Sprintf(", or name a catalogue entry such as %s@VERSION; there are %s", config.Nearest(match[1], names), strings.Join(names, ", "))
}

func (e *entry) addresses() []string {
	var addresses []string
	for _, f := range e.Files {
		addresses = append(addresses, strings.ReplaceAll(f.URL, "{version}", e.version.String()))
	}
	return addresses
}

func moveToStage(documents []object.Document, stage string) {
	for _, document := range documents {
		if stage != "" {
			object.Set(document.Object.Object, stage, "metadata", "annotations", object.StageAnnotation)
		}
	}
}

// addTo adds what the entry knows about its documents to a release.
func (e *entry) addTo(release *Loaded, documents []object.Document, disabled []string) {
	if e.Notice != "" {
		release.Notices = append(release.Notices, e.Notice)
	}
	for _, denial := range e.Denies {
		if !slices.Contains(disabled, denial.Webhook) && servesKindOf(documents, denial.Object) {
			o := denial.Object.DeepCopy()
			o.SetName("staged-installer-check")
			o.SetNamespace("default")
			release.Checks = append(release.Checks, object.Check{Document: object.Document{Object: o, Origin: e.ref}, Denied: true})
		}
	}
	for i, document := range release.Documents {
		for _, filled := range e.Filled {
			if document.Object.GetKind() == filled.Kind && slices.ContainsFunc(documents, func(d object.Document) bool { return d.Object == document.Object }) {
				release.Documents[i].Rules.Filled = append(document.Rules.Filled, filled.Path)
			}
		}
	}
	for _, need := range e.Kubernetes {
		if e.version.AtLeast(version.MustParseSemantic(need.From)) {
			release.LeastKubernetes = need.Least
		}
	}
}

func servesKindOf(documents []object.Document, o *object.Object) bool {
	kind := o.GroupVersionKind()
	return slices.ContainsFunc(documents, func(d object.Document) bool {
		spec := object.Map(d.Object.Object, "spec")
		return object.KindOf(d.Object) == object.CRD && object.String(spec, "group") == kind.Group &&
			object.String(spec, "names", "kind") == kind.Kind && object.Bool(object.Named(spec, kind.Version, "versions"), "served")
	})
}
