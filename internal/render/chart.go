package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// chartSource is a chart and the values that are known without a cluster.
type chartSource struct {
	from     config.Source
	release  config.Release
	files    []source.File
	metadata *helmchart.Metadata
	given    givenValues
	redactor *object.Redactor
	// digest covers the files, and the release's other sources.
	digest string
}

// renderedChart is a chart's part of a release.
type renderedChart struct {
	Decoded
	state    *object.Chart
	takeOver *TakeOver
}

func newChartSource(files []source.File, from config.Source) (*chartSource, error) {
	if err := new(chartSize).add(files, 0); err != nil {
		return nil, err
	}
	chart, err := loadChart(files)
	if err != nil {
		return nil, err
	}
	if !source.HasVersion(chart.Metadata.Version, from.Version) {
		return nil, fmt.Errorf("the chart's version is %s, and %s is asked for; change one of them", chart.Metadata.Version, from.Version)
	}
	return &chartSource{from: from, files: files, metadata: chart.Metadata}, checkInstallable(chart)
}

func digestOf(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // Texts, bytes and decoded JSON always encode.
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (c *chartSource) render(ctx context.Context, cluster Cluster) (renderedChart, error) {
	var inCluster common.Values
	var err error
	if cluster.Lookup != nil {
		if inCluster, err = c.valuesInCluster(cluster); err != nil {
			return renderedChart{}, err
		}
	}
	values, err := c.given.merged(inCluster)
	if err != nil {
		return renderedChart{}, err
	}
	rendered, err := c.renderWith(ctx, cluster, values)
	if err != nil {
		return renderedChart{}, withoutGivenValues(err, values)
	}
	if cluster.Lookup == nil && len(c.from.ValuesFrom) > 0 {
		rendered.Notices = append(rendered.Notices, c.from.PlaceOf("valuesFrom").String()+": valuesFrom is left out, since this command reads no cluster")
	}
	return rendered, nil
}

func (c *chartSource) renderWith(ctx context.Context, cluster Cluster, values common.Values) (rendered renderedChart, err error) {
	chart, err := loadChart(c.files)
	if err == nil {
		err = chartutil.ProcessDependencies(chart, values)
	}
	if err != nil {
		return rendered, err
	}
	if rendered.takeOver, err = c.takeOver(chart, values, cluster); err != nil {
		return rendered, err
	}
	for _, stored := range cluster.Stored {
		c.learn(secretsIn(nil, stored.Generated, nil))
	}
	crds, err := crdsOf(chart)
	if err != nil {
		return rendered, err
	}
	state := c.stateFor(digestOf(c.digest, c.release.Namespace, values), cluster, rendered.takeOver)
	t, err := c.prepare(chart, values, state, cluster, crds)
	if err != nil {
		return rendered, err
	}
	r := &rendering{templates: t, cluster: cluster, state: state, crds: crds, namespace: c.release.Namespace, owner: c.release.Name}
	if rendered.takeOver != nil {
		r.helms = rendered.takeOver.Documents
	}
	r.lookups = &lookups{ask: cluster.Lookup, redactor: c.redactor, found: map[lookupKey]map[string]any{}}
	if cluster.Lookup == nil {
		r.lookups.ask = nothing
	}
	if rendered.Decoded, err = r.render(ctx); err != nil {
		return rendered, err
	}
	effective, _ := commonutil.CoalesceValues(chart, values)
	secrets := append(secretsIn(rendered.Documents, state.Generated, effective), heldBySecrets(rendered.Documents, values)...)
	state.Notes = c.redactor.Redact(maskWords(state.Notes, secrets))
	c.learn(secretsIn(nil, state.Generated, values))
	state.Lookups, state.APIVersions, rendered.state = r.lookups.refs(), cluster.APIVersions, state
	return rendered, nil
}

func (c *chartSource) learn(secrets []string) {
	for _, secret := range secrets {
		c.redactor.LearnText(secret)
	}
}

// stateFor decides what the templates see as .Release.
func (c *chartSource) stateFor(inputs string, cluster Cluster, takeOver *TakeOver) *object.Chart {
	state := &object.Chart{
		Name: c.metadata.Name, Version: c.metadata.Version, Inputs: inputs,
		Revision: max(cluster.NextRevision, 1), IsUpgrade: cluster.Installed, TakesOver: takeOver != nil,
	}
	for _, from := range c.from.ValuesFrom {
		state.ValuesFrom = append(state.ValuesFrom, c.refOf(from))
	}
	if helm := cluster.Helm; takeOver != nil && takeOver.Changed {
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

// prepare makes the checks that need the values, and marks the chart's templates.
func (c *chartSource) prepare(
	chart *helmchart.Chart, values common.Values, state *object.Chart, cluster Cluster, crds Decoded,
) (*templates, error) {
	capabilities, err := cluster.capabilities(chart, crds)
	if err != nil {
		return nil, err
	}
	t := &templates{chart: chart, values: values, capabilities: capabilities, decoded: map[[2]string]Decoded{}}
	t.release = common.ReleaseOptions{
		Name: cmp.Or(c.release.HelmName(), "release-name"), Namespace: c.release.Namespace,
		Revision: state.Revision, IsUpgrade: state.IsUpgrade, IsInstall: !state.IsUpgrade,
	}
	// Only values that meet the schema are ever stored, and a large schema takes long to compile.
	if !slices.ContainsFunc(cluster.Stored, func(stored object.Chart) bool { return stored.Inputs == state.Inputs }) {
		if err := checkSchema(chart, values); err != nil {
			return nil, err
		}
	}
	markTemplates(chart)
	return t, nil
}

func checkSchema(chart *helmchart.Chart, values common.Values) error {
	effective, err := commonutil.CoalesceValues(chart, values)
	if err != nil {
		return err
	}
	if err := commonutil.ValidateAgainstSchema(chart, effective); err != nil {
		return errors.New("the values do not meet values.schema.json; correct them:\n" + err.Error())
	}
	return nil
}
