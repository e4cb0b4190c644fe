package chart

import (
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// LookupFunc is a template's lookup. It returns an empty map for what does not exist, and a list for an empty name.
type LookupFunc func(apiVersion, kind, namespace, name string) (map[string]any, error)

// Cluster is all that a chart's objects depend on besides the chart and its values.
type Cluster struct {
	// Version is "" for that of Helm's own default.
	Version string
	// APIVersions are GROUP/VERSION and GROUP/VERSION/KIND. Without a cluster, they add to Helm's defaults.
	APIVersions []string
	// Lookup is nil without a cluster.
	Lookup LookupFunc
	// OwnSecrets returns the Secrets with the release's label in a namespace. It may be nil.
	OwnSecrets func(namespace string) []*object.Object
	Now        time.Time
	// Printed means that the objects go to the user, who may apply them.
	Printed bool

	// Stored is what the release's revisions have kept, the newest first. Shipped are the objects of those revisions.
	Stored  []object.Chart
	Shipped []object.Document
	// Installed means that the release is past its first install. NextRevision is the number of a new one.
	Installed    bool
	NextRevision int
	// AsFirstInstall, unless it is nil, renders an install whose lookups find neither these objects nor any other of the release.
	// Its generated values are still those in use. Such a rendering is only compared, never shown, so its secrets are not traced.
	AsFirstInstall map[object.Ref]bool
	// Helm is the release to take over, or nil.
	Helm *object.HelmRelease
	// Application returns what Argo CD has given the chart whose objects these are, or nil. It may be nil itself.
	Application func([]object.Document) *object.GivenValues
}

func nothing(_, _, _, _ string) (map[string]any, error) { return map[string]any{}, nil }

// capabilities include the kinds of crds/, since those are installed first.
func (c Cluster) capabilities(chart *helmchart.Chart, crds []object.Document) (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	if c.Version != "" {
		version, err := common.ParseKubeVersion(c.Version)
		if err != nil {
			return nil, fmt.Errorf("the Kubernetes version must be one such as 1.34.0, not %q", c.Version)
		}
		capabilities.KubeVersion = *version
	}
	needed, have := chart.Metadata.KubeVersion, capabilities.KubeVersion.String()
	if needed != "" && !chartutil.IsCompatibleRange(needed, have) {
		return nil, fmt.Errorf("%s/%s: kubeVersion is %s, and Kubernetes is %s; use a chart version that supports it",
			chart.Name(), chartutil.ChartfileName, needed, have)
	}
	if c.Lookup == nil {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, c.APIVersions)
		return capabilities, nil
	}
	capabilities.APIVersions = slices.Clone(c.APIVersions)
	for _, document := range crds {
		spec := object.Map(document.Object.Object, "spec")
		for _, version := range object.Maps(spec, "versions") {
			if served := object.String(spec, "group") + "/" + object.String(version, "name"); object.Bool(version, "served") {
				capabilities.APIVersions = append(capabilities.APIVersions, served, served+"/"+object.String(spec, "names", "kind"))
			}
		}
	}
	slices.Sort(capabilities.APIVersions)
	capabilities.APIVersions = slices.Compact(capabilities.APIVersions)
	return capabilities, nil
}

// lookups asks the cluster once for each thing, however often the templates run.
type lookups struct {
	ask   LookupFunc
	found map[lookupKey]map[string]any
}

func newLookups(ask LookupFunc) *lookups {
	if ask == nil {
		ask = nothing
	}
	return &lookups{ask: ask, found: map[lookupKey]map[string]any{}}
}

type lookupKey struct{ apiVersion, kind, namespace, name string }

func (l *lookups) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	key := lookupKey{apiVersion, kind, namespace, name}
	if _, asked := l.found[key]; !asked {
		fields, err := l.ask(apiVersion, kind, namespace, name)
		if err != nil {
			return nil, err
		}
		l.found[key] = fields
	}
	return runtime.DeepCopyJSON(l.found[key]), nil
}

// secrets returns the Secrets that were found, also in a list.
func (l *lookups) secrets() (documents []object.Document) {
	for _, fields := range l.found {
		documents = append(documents, secretsAmong(fields)...)
	}
	return documents
}

func secretsAmong(found map[string]any) (documents []object.Document) {
	for _, item := range append(object.Maps(found, "items"), found) {
		if o := (&object.Object{Object: item}); object.KindOf(o) == object.Secret {
			documents = append(documents, object.Document{Object: o})
		}
	}
	return documents
}

func (l *lookups) refs() []object.Ref {
	refs := map[object.Ref]bool{}
	for key := range l.found {
		refs[object.NewRef(schema.FromAPIVersionAndKind(key.apiVersion, key.kind).GroupKind(), key.namespace, key.name)] = true
	}
	return object.SortedRefs(refs)
}

// liveTest picks among the objects that were looked up.
type liveTest func(live *object.Object) bool

// gave reports whether an object that was looked up passes the test.
func (l *lookups) gave(test liveTest) bool {
	for key, fields := range l.found {
		if slices.ContainsFunc(object.Maps(fields, "items"), test.ofFields) || (key.name != "" && test.ofFields(fields)) {
			return true
		}
	}
	return false
}

func (test liveTest) ofFields(fields map[string]any) bool {
	return len(fields) > 0 && test(&object.Object{Object: fields})
}

// hiding returns a lookup that does not find the objects which pass the test.
func hiding(lookup LookupFunc, test liveTest) LookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		fields, err := lookup(apiVersion, kind, namespace, name)
		if items := object.Maps(fields, "items"); name == "" && len(items) > 0 {
			object.SetMaps(fields, slices.DeleteFunc(items, test.ofFields), "items")
		} else if name != "" && test.ofFields(fields) {
			return map[string]any{}, nil
		}
		return fields, err
	}
}
