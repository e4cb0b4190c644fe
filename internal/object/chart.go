package object

import (
	"encoding/json"
	"slices"
	"strings"
)

// Chart is what a revision keeps of its chart, so that the next rendering gives the same objects.
type Chart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Inputs identifies the chart, its values and the release's other sources.
	Inputs string `json:"inputs"`
	// Overrides identifies those of the config that can change a workload, or is "".
	Overrides string `json:"overrides,omitempty"`
	// Revision and IsUpgrade are those of .Release. They change only with Inputs.
	Revision  int  `json:"revision"`
	IsUpgrade bool `json:"isUpgrade,omitempty"`
	// APIVersions stand in for those of a group whose discovery fails.
	APIVersions []string      `json:"apiVersions,omitempty"`
	Generated   []Generated   `json:"generated,omitempty"`
	Inherited   []Replacement `json:"inherited,omitempty"`
	AsHelm      []KeptField   `json:"asHelm,omitempty"`
	// GeneratedFields are the leaves that change with any generated value, checksums included.
	GeneratedFields []string `json:"generatedFields,omitempty"`
	// Rendered is the digest of all that the templates have produced.
	Rendered string `json:"rendered,omitempty"`
	// Secrets is nil in a revision that did not trace them.
	Secrets *Secrets `json:"secrets,omitempty"`
	// Notes is NOTES.txt, with secrets masked.
	Notes string `json:"notes,omitempty"`
	// ValuesFrom and Lookups are what the rendering reads from the cluster. A lookup without a name is a list.
	ValuesFrom []Ref `json:"valuesFrom,omitempty"`
	Lookups    []Ref `json:"lookups,omitempty"`
	// NotFound are the release's own objects, as Kind/name, that the chart looked up and did not find.
	NotFound []string `json:"unseen,omitempty"`
	// TakesOver means that the revision was made to take over from Helm.
	TakesOver bool `json:"takesOver,omitempty"`
	// HelmNamespace is where Helm's record of the release was found, or "".
	HelmNamespace string `json:"helmNamespace,omitempty"`
}

// PutsCertificateIn reports whether an object holds a certificate that the chart, which may be nil, has generated.
func (c *Chart) PutsCertificateIn(ref Ref) bool {
	isOfObject := func(field string) bool { return strings.HasPrefix(field, ref.LeafName(".data.")) }
	return c != nil && slices.ContainsFunc(c.Generated, func(value Generated) bool {
		isCertificate := strings.HasPrefix(value.Function, "genCA") || strings.Contains(value.Function, "SignedCert")
		return isCertificate && slices.ContainsFunc(value.Fields, isOfObject)
	})
}

// LooksUp reports whether the chart reads an object, by its name or in a list.
func (c *Chart) LooksUp(ref Ref) bool {
	return slices.ContainsFunc(c.Lookups, func(read Ref) bool {
		return read == ref || (read.Name == "" && read.GroupKind() == ref.GroupKind() && (read.Namespace == "" || read.Namespace == ref.Namespace))
	})
}

// MayHideSecrets reports whether any field of the chart, which may be nil, may depend on a secret.
func (c *Chart) MayHideSecrets() bool { return c != nil && c.Secrets != nil && c.Secrets.Untraced }

// KeepsValueIn reports whether a Secret or ConfigMap may hold the only copy of a value that the chart has drawn.
// So may a Secret that the chart reads back.
func (c *Chart) KeepsValueIn(ref Ref) bool {
	isOfObject := func(field string) bool { return strings.HasPrefix(field, ref.LeafName(".data.")) }
	if ref.Is(Secret) && (slices.Contains(c.Lookups, ref) || slices.ContainsFunc(c.GeneratedFields, isOfObject)) {
		return true
	}
	return ref.HasKeys() && slices.ContainsFunc(c.Generated, func(value Generated) bool {
		// A ConfigMap's date or public certificate is of no use later.
		isDrawn := value.Function != "now" && !strings.HasPrefix(value.Function, "gen")
		return (isDrawn || ref.Is(Secret)) && slices.ContainsFunc(value.Fields, isOfObject)
	})
}

// Generated is the result of one call to a template function that draws on randomness or the clock.
type Generated struct {
	// Call is the template, the function, and which of its calls in that template. It is "" once no call is made.
	Call     string `json:"call,omitempty"`
	Function string `json:"function"`
	// Arguments is their digest, or "" for a value that was read from a live object.
	Arguments string          `json:"arguments,omitempty"`
	Value     json.RawMessage `json:"value"`
	// Fields are the leaves that show the value.
	Fields []string `json:"fields,omitempty"`
	// Places say whose value it is. A revision may have none, and then the live objects tell.
	Places []string `json:"places,omitempty"`
	// Item has the labels of the loops in which it was drawn.
	Item []string `json:"item,omitempty"`
	// Replaces is the certificate that this one has renewed.
	Replaces string `json:"replaces,omitempty"`
}

// Replacement keeps a generated text that is live, where no value is known that renders as it.
type Replacement struct {
	Field    string `json:"field"`
	Rendered string `json:"rendered"`
	Live     string `json:"live"`
}

// HelmRelease is the last revision in Helm's record of a release.
type HelmRelease struct {
	Namespace string
	Revision  int
	// Deployed is false for a revision that failed or never ended. EverDeployed covers the earlier ones too.
	Deployed, EverDeployed bool
	ChartName              string
	ChartVersion           string
	// Templates holds the chart's own templates by their paths.
	Templates map[string][]byte
	// Files holds its other files, and Defaults its own values. Metadata and Schema are JSON.
	Files            map[string][]byte
	Defaults         map[string]any
	Metadata, Schema []byte
	// Values are those that the user gave.
	Values map[string]any
	// Manifests are those of the last revision and, if that is another, of the last one that was deployed.
	Manifests []string
	// Hooks are the manifests of the last revision's hooks.
	Hooks []string
}

// HelmReleaseOf returns the Helm release that has marked a live object as its own, or "".
func HelmReleaseOf(live *Object) string { return live.GetAnnotations()["meta.helm.sh/release-name"] }

// GivenValues is what an Argo CD Application gives a chart.
type GivenValues struct {
	// ChartVersion is "" for a chart in Git.
	ChartVersion string
	Values       map[string]any
	// Whole is false if it has more values in files.
	Whole bool
}

// KeptField is a field that stays as Helm has rendered it, for as long as the installer renders there what it did at the take-over.
type KeptField struct {
	// Object is Kind/namespace/name, with the namespace that the template gives.
	Object string  `json:"object"`
	Path   Pointer `json:"path"`
	// Rendered is the digest of the installer's value, and Value is Helm's.
	Rendered string          `json:"rendered"`
	Value    json.RawMessage `json:"value"`
}
