// Package config reads installer.yaml. docs/config.md describes each key.
package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// The file's own apiVersion and kind.
const (
	APIVersion = "staged-installer/v1"
	Kind       = "Installation"
)

// Installation is a whole file, or several that were merged.
type Installation struct {
	APIVersion     string `yaml:"apiVersion"`
	Kind           string `yaml:"kind"`
	StateNamespace string `yaml:"stateNamespace"`
	Mirror         string `yaml:"mirror"`
	// Cluster is the UID of kube-system in the one cluster that may get the releases, or "".
	Cluster  string    `yaml:"cluster"`
	Releases []Release `yaml:"releases"`

	// Contents holds each file as it was read, by name.
	Contents map[string][]byte `yaml:"-"`

	place Place
	given givenKeys
	// blankCluster means that the key has no value at all, as a template leaves it when its variable is not set.
	blankCluster bool
}

// PlaceOf returns the file that set a key.
func (i *Installation) PlaceOf(key string) Place { return cmp.Or(i.given[key], i.place) }

// LeaveOut removes the releases that are not enabled, and returns their names. Nothing waits for them.
func (i *Installation) LeaveOut() (names []string) {
	for _, release := range i.Releases {
		if release.IsLeftOut() {
			names = append(names, release.Name)
		}
	}
	i.Releases = slices.DeleteFunc(i.Releases, Release.IsLeftOut)
	for n, release := range i.Releases {
		i.Releases[n].DependsOn = slices.DeleteFunc(release.DependsOn, func(name string) bool { return slices.Contains(names, name) })
	}
	return names
}

// Sources returns the sources of all releases.
func (i *Installation) Sources() (sources []Source) {
	for _, release := range i.Releases {
		sources = append(sources, release.Sources...)
	}
	return sources
}

// Release is one entry of releases.
type Release struct {
	Place     Place    `yaml:",inline"`
	Name      string   `yaml:"name"`
	Sources   []Source `yaml:"sources"`
	Namespace string   `yaml:"namespace"`
	// ReleaseName is the name that a chart and Helm's record have, or "" for Name.
	ReleaseName string   `yaml:"releaseName"`
	DependsOn   []string `yaml:"dependsOn"`
	// Enabled is nil for a release that is not left out.
	Enabled *bool `yaml:"enabled"`

	Strategy        string        `yaml:"strategy"`
	Timeout         time.Duration `yaml:"timeout"`
	Force           bool          `yaml:"force"`
	Adopt           bool          `yaml:"adopt"`
	CreateNamespace bool          `yaml:"createNamespace"`
	AllowMassPrune  bool          `yaml:"allowMassPrune"`
	MigrateStorage  bool          `yaml:"migrateStorage"`
	// RollbackOnFailure is nil to roll back only an upgrade that takes a webhook down.
	RollbackOnFailure *bool `yaml:"rollbackOnFailure"`

	SkipChecks    []string `yaml:"skipChecks"`
	MaxObjectSize string   `yaml:"maxObjectSize"`
	// HighAvailability is nil to leave the release as shipped.
	HighAvailability *bool `yaml:"highAvailability"`

	ConfigEdits string `yaml:"configEdits"`
	// ConfigMaps maps namespace/name to keys. A nil value removes its key.
	ConfigMaps map[string]map[string]*string `yaml:"configMaps"`
	// ConfigMapPlaces has the place of each entry of ConfigMaps.
	ConfigMapPlaces map[string]Place `yaml:"-"`

	Images          []Image  `yaml:"images"`
	Patches         []Patch  `yaml:"patches"`
	Ignore          []Ignore `yaml:"ignore"`
	DisableWebhooks []string `yaml:"disableWebhooks"`
	Verify          []Check  `yaml:"verify"`

	given givenKeys
}

// PlaceOf returns the entry that set a key.
func (r Release) PlaceOf(key string) Place { return cmp.Or(r.given[key], r.Place) }

// IsLeftOut reports whether the config says enabled: false.
func (r Release) IsLeftOut() bool { return r.Enabled != nil && !*r.Enabled }

// HelmName returns the name that a chart sees.
func (r Release) HelmName() string { return cmp.Or(r.ReleaseName, r.Name) }

// Overrides returns all that changes the release's objects once they are read, as text that no comment or line number is part of.
func (r Release) Overrides() string {
	text, _ := yaml.Marshal(r.OverridesTree()) // What was decoded always encodes.
	return string(text)
}

// OverridesTree is Overrides as decoded YAML.
func (r Release) OverridesTree() (tree map[string]any) {
	r.Sources = nil
	text, _ := yaml.Marshal(r) // What was decoded always encodes.
	_ = yaml.Unmarshal(text, &tree)
	return tree
}

// Source is where some of a release's objects come from.
type Source struct {
	Place    Place  `yaml:",inline"`
	Ref      string `yaml:"ref"`
	SHA256   string `yaml:"sha256"`
	TokenEnv string `yaml:"tokenEnv"`
	CAFile   string `yaml:"caFile"`
	// PullSecret is NAME in the state namespace, or NAMESPACE/NAME.
	PullSecret string `yaml:"pullSecret"`

	// The rest is for a chart. With Repo, Ref is the chart's name.
	Repo        string       `yaml:"repo"`
	Version     string       `yaml:"version"`
	ValuesFiles []string     `yaml:"valuesFiles"`
	ValuesFrom  []ValuesFrom `yaml:"valuesFrom"`
	Values      yaml.Node    `yaml:"values"`
	SkipCRDs    bool         `yaml:"skipCRDs"`
	// IsDependency marks a source that a chart names, and not the user.
	IsDependency bool `yaml:"-"`

	// PinSlot is where the pin belongs: the last entry that gave one, or that changed what is downloaded.
	PinSlot Slot `yaml:"-"`

	entry *yaml.Node
	given givenKeys
	// writtenRef is Ref before it was taken for a path.
	writtenRef    string
	earlierValues []InlineValues
}

// PlaceOf returns the entry that set a key.
func (s Source) PlaceOf(key string) Place { return cmp.Or(s.given[key], s.Place) }

// Pin returns the sum that the content must have, as lower-case digits, or "".
func (s Source) Pin() string { return strings.ToLower(strings.TrimPrefix(s.SHA256, "sha256:")) }

// PinIsInherited reports whether a later file changed the version or repository, and left an earlier file's pin.
func (s Source) PinIsInherited() bool {
	pinned, given := s.given["sha256"]
	return given && s.SHA256 != "" && pinned != s.PinSlot.Place
}

// InlineValues are the values that one file gives a chart.
type InlineValues struct {
	Place Place
	Node  yaml.Node
}

// InlineValues returns the values of each file that has some. Later ones win.
func (s Source) InlineValues() []InlineValues {
	if s.Values.IsZero() {
		return nil
	}
	return append(slices.Clone(s.earlierValues), InlineValues{s.PlaceOf("values"), s.Values})
}

// HasChartKeys reports whether the source has a key that only a chart may have.
func (s Source) HasChartKeys() bool {
	return s.Repo != "" || s.Version != "" || len(s.ValuesFiles)+len(s.ValuesFrom) > 0 || !s.Values.IsZero() || s.SkipCRDs
}

// ValuesFrom names a key of a ConfigMap or Secret, in the release's namespace, that holds a chart's values.
type ValuesFrom struct {
	Place    Place  `yaml:",inline"`
	Kind     string `yaml:"kind"`
	Name     string `yaml:"name"`
	Key      string `yaml:"key"`
	Optional bool   `yaml:"optional"`
	// TargetPath is where the key's text goes as one value. Without it, the text is a file of values.
	TargetPath string `yaml:"targetPath"`
}

// Image replaces the start of image names.
type Image struct {
	Place Place  `yaml:",inline"`
	From  string `yaml:"from"`
	To    string `yaml:"to"`
}

// Target selects objects as kustomize does. The first five fields are anchored regular expressions.
type Target struct {
	Group              string `yaml:"group"`
	Version            string `yaml:"version"`
	Kind               string `yaml:"kind"`
	Name               string `yaml:"name"`
	Namespace          string `yaml:"namespace"`
	AnnotationSelector string `yaml:"annotationSelector"`
	LabelSelector      string `yaml:"labelSelector"`
}

// Patch is a strategic merge patch or a JSON patch.
type Patch struct {
	Place  Place   `yaml:",inline"`
	Target *Target `yaml:"target"`
	Patch  string  `yaml:"patch"`
}

// Ignore names fields that others may change.
type Ignore struct {
	Place  Place    `yaml:",inline"`
	Target *Target  `yaml:"target"`
	Paths  []string `yaml:"paths"`
}

// Check is either an object with the answer that it must get, or a field that must be filled in.
type Check struct {
	Place  Place     `yaml:",inline"`
	Object yaml.Node `yaml:"object"`
	Expect string    `yaml:"expect"`
	Target *Target   `yaml:"target"`
	Path   string    `yaml:"path"`
}
