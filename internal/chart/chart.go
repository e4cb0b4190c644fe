// Package chart renders a Helm chart with its values, for one cluster. It is told how to turn text into objects.
package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Decode reads the objects in what a template has produced. Notices tell of what may surprise.
type Decode func(file string, text []byte) (documents []object.Document, notices []string, err error)

// Source is a chart and the values that are known without a cluster.
type Source struct {
	From config.Source
	// Release has the names and the namespace that the chart sees.
	Release  config.Release
	Metadata *helmchart.Metadata
	// Untrusted has new values tried in a sandbox first.
	Untrusted bool

	files  []source.File
	decode Decode
	given  givenValues
	// digest covers the files, and the release's other sources.
	digest string
	// tried is the Inputs that have last passed the sandbox.
	tried atomic.Value
}

// Rendered is a chart's part of a release.
type Rendered struct {
	Documents []object.Document
	Notices   []string
	State     *object.Chart
	// TakeOver is nil unless Helm or Argo CD has a release of the chart.
	TakeOver *TakeOver
	// Unclear is empty unless the objects must not be written.
	Unclear []generated.Unclear
	// InUse is set only for Cluster.AsFirstInstall.
	InUse []generated.InUse
}

// New checks what no values can cure.
func New(files []source.File, from config.Source, decode Decode) (*Source, error) {
	chart, err := Load(files)
	if err != nil {
		return nil, err
	}
	if !source.HasVersion(chart.Metadata.Version, from.Version) {
		return nil, fmt.Errorf("the chart's version is %s, and %s is asked for; change one of them", chart.Metadata.Version, from.Version)
	}
	return &Source{From: from, Metadata: chart.Metadata, files: files, decode: decode}, checkInstallable(chart)
}

// SetSiblings takes the checksums of the release's other sources, since a change to those is an upgrade too.
func (c *Source) SetSiblings(checksums []string) { c.digest = object.DigestOf(c.files, checksums) }

// Identity changes whenever the chart or the values of this machine do. Unlike the objects, it needs no cluster.
func (c *Source) Identity() string {
	var keys []string
	for _, from := range c.From.ValuesFrom {
		keys = append(keys, from.Key, from.TargetPath)
	}
	return object.DigestOf(c.digest, c.given.files, c.given.inline, c.given.ofFlags, c.given.flags, c.given.texts, c.From.SkipCRDs, c.ValuesFrom(), keys)
}

// Render returns the chart's objects as they are in a cluster. Every error but a lookup's is bad input, and holds no secret.
func (c *Source) Render(ctx context.Context, cluster Cluster) (Rendered, error) {
	return unlessStuck(ctx, func() (Rendered, error) { return c.render(ctx, cluster) })
}

func (c *Source) render(ctx context.Context, cluster Cluster) (Rendered, error) {
	inCluster, err := c.valuesInCluster(cluster)
	if err != nil {
		return Rendered{}, err
	}
	values, err := c.given.merged(inCluster)
	if err != nil {
		return Rendered{}, err
	}
	r := &rendering{source: c, cluster: cluster, secretValues: slices.Concat(c.given.secrets, inCluster.secrets)}
	r.lookups, r.reads = newLookups(cluster.Lookup), newLookups(cluster.Lookup)
	rendered, err := r.render(ctx, values)
	if _, stopped := errors.AsType[Unfinished](err); stopped {
		return Rendered{}, err
	} else if err != nil {
		return Rendered{}, withoutGivenValues(err, values, r.knownSecrets())
	}
	if rendered.TakeOver == nil && cluster.Application != nil {
		rendered.TakeOver = r.compareWithApplication(cluster.Application(rendered.Documents))
	}
	if takeOver := rendered.TakeOver; takeOver != nil && len(takeOver.lost) > 0 {
		takeOver.LostValues = c.lostLines(ctx, takeOver, cluster)
	}
	if cluster.Lookup == nil && len(c.From.ValuesFrom) > 0 {
		rendered.Notices = append(rendered.Notices, c.From.PlaceOf("valuesFrom").String()+": valuesFrom is left out, since this command reads no cluster")
	}
	return rendered, nil
}

// Load gives each rendering a chart of its own, since Helm removes disabled subcharts from it.
func Load(files []source.File) (*helmchart.Chart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, Data: file.Content}
	}
	return loader.LoadFiles(buffered)
}

// checkInstallable finds what no values can cure.
func checkInstallable(chart *helmchart.Chart) error {
	if chart.Metadata.Type == "library" {
		return fmt.Errorf("%s: a library chart cannot be installed; give a chart that uses it", chartutil.ChartfileName)
	}
	var missing []string
	for _, dependency := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == dependency.Name }) {
			missing = append(missing, dependency.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s: dependencies lists %s, which charts/ lacks; run helm dependency build", chartutil.ChartfileName, strings.Join(missing, ", "))
	}
	return nil
}

// stateFor decides what the templates see as .Release.
func (c *Source) stateFor(inputs string, cluster Cluster, takeOver *TakeOver) *object.Chart {
	state := &object.Chart{
		Name: c.Metadata.Name, Version: c.Metadata.Version, Inputs: inputs, Overrides: overridesOf(c.Release),
		Revision: max(cluster.NextRevision, 1), IsUpgrade: cluster.Installed, TakesOver: takeOver != nil, ValuesFrom: c.ValuesFrom(),
	}
	if cluster.AsFirstInstall != nil {
		return state
	} else if helm := cluster.Helm; takeOver != nil && takeOver.Changed {
		state.Revision, state.IsUpgrade = helm.Revision+1, helm.EverDeployed
	} else if takeOver != nil {
		state.Revision, state.IsUpgrade = helm.Revision, helm.Revision > 1
	}
	for _, stored := range cluster.Stored {
		if stored.Inputs == inputs {
			state.Revision, state.IsUpgrade = stored.Revision, stored.IsUpgrade
			break
		}
		state.Revision = max(state.Revision, stored.Revision+1)
	}
	return state
}

func overridesOf(release config.Release) string {
	if len(release.Patches)+len(release.Images) == 0 && release.HighAvailability == nil {
		return ""
	}
	return object.DigestOf(config.Release{Patches: release.Patches, Images: release.Images, HighAvailability: release.HighAvailability}.Overrides())
}

// prepare checks that the chart is for the cluster, and marks the chart's templates.
func (c *Source) prepare(
	chart *helmchart.Chart, values common.Values, state *object.Chart, cluster Cluster, crds []object.Document,
) (*templates, error) {
	capabilities, err := cluster.capabilities(chart, crds)
	if err != nil {
		return nil, err
	}
	t := &templates{chart: chart, values: values, capabilities: capabilities, decode: c.decode, decoded: map[[2]string]decoded{}}
	t.release = common.ReleaseOptions{
		Name: cmp.Or(c.Release.HelmName(), "release-name"), Namespace: c.Release.Namespace,
		Revision: state.Revision, IsUpgrade: state.IsUpgrade, IsInstall: !state.IsUpgrade,
	}
	markFiles(chart)
	return t, nil
}
