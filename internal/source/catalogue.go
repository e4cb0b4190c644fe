package source

import (
	"cmp"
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
	"github.com/staged-installer/installer/internal/webhook"
	"github.com/staged-installer/installer/manifests"
)

// Entry is one release of the catalogue. manifests/catalogue.yaml describes its fields.
type Entry struct {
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
	VersionLabel string
	Stepwise     bool
	Kubernetes   []struct{ From, Least string }

	name    string
	version *version.Version
}

var catalogue = sync.OnceValue(func() map[string]Entry {
	var entries map[string]Entry
	if err := yaml.UnmarshalStrict(manifests.Catalogue, &entries); err != nil {
		panic("the embedded catalogue is malformed: " + err.Error())
	}
	return entries
})

// CatalogueName returns the name of the catalogue entry that a source refers to, or "".
func CatalogueName(ref string) string {
	name, _, versioned := strings.Cut(ref, "@")
	if _, known := catalogue()[name]; !known || !versioned || strings.ContainsAny(ref, `/\`) || IsManifestName(ref) {
		return ""
	}
	return name
}

func isCatalogued(ref string) bool { return CatalogueName(ref) != "" }

// lookUp returns nil for a source that is not from the catalogue.
func lookUp(ref string) (*Entry, error) {
	name := CatalogueName(ref)
	if name == "" {
		return nil, nil
	}
	found := catalogue()[name]
	parsed, err := version.ParseSemantic(strings.TrimPrefix(ref, name+"@"))
	if err != nil {
		return nil, fmt.Errorf("%s: give an exact version, as in %s@v1.2.3", ref, name)
	}
	found.name, found.version = name, parsed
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
	return fmt.Sprintf(", or name a catalogue entry such as %s@VERSION; there are %s",
		config.Nearest(match[1], names), strings.Join(names, ", "))
}

func (e *Entry) addresses() []string {
	var addresses []string
	for _, f := range e.Files {
		addresses = append(addresses, strings.ReplaceAll(f.URL, "{version}", e.version.String()))
	}
	return addresses
}

// LeastKubernetes returns the oldest cluster version that this version of the entry runs on, or "".
func (e *Entry) LeastKubernetes() string {
	least := ""
	for _, need := range e.Kubernetes {
		if e.version.AtLeast(version.MustParseSemantic(need.From)) {
			least = need.Least
		}
	}
	return least
}

// StepwiseProjects returns the version of each project in a release that is upgraded one minor version at a time.
// Its webhook gives a project away also in a file or a chart.
func StepwiseProjects(entries []*Entry, documents []object.Document) map[string]*version.Version {
	projects := map[string]*version.Version{}
	for _, document := range documents {
		if object.KindOf(document.Object) != object.ValidatingWebhooks {
			continue
		}
		shipped, err := version.ParseSemantic(object.VersionOf(document.Object))
		for name, entry := range catalogue() {
			for _, denial := range entry.Denies {
				if entry.Stepwise && err == nil && webhook.Has(document.Object, denial.Webhook) {
					projects[name] = shipped
				}
			}
		}
	}
	for _, entry := range entries {
		if entry.Stepwise {
			projects[entry.name] = entry.version
		}
	}
	return projects
}

// CatalogueEntryWith returns NAME@VERSION for the entry that has one of the webhooks, at the version in the labels
// of the first live object that has one, or "".
func CatalogueEntryWith(webhooks []string, live []*object.Object) string {
	for name, entry := range catalogue() {
		for _, denial := range entry.Denies {
			if !slices.Contains(webhooks, denial.Webhook) {
				continue
			}
			for _, o := range live {
				if found, err := version.ParseSemantic(cmp.Or(object.VersionOf(o), o.GetLabels()[entry.VersionLabel])); err == nil {
					return name + "@v" + found.String()
				}
			}
		}
	}
	return ""
}
