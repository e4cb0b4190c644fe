package chart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// rendering is one chart on its way to objects for one cluster.
type rendering struct {
	*templates
	source  *Source
	cluster Cluster
	known   generated.Known
	// lookups are the chart's own, and reads those for its generated values.
	lookups, reads *lookups
	// secretValues are the given values that come from a Secret or an encrypted file.
	secretValues []string
	// notFound is what the stored rendering of the same inputs has made because lookup did not find it.
	notFound []string
	// readFailure is the first error of reads.
	readFailure error
}

func (r *rendering) render(ctx context.Context, values common.Values) (rendered Rendered, err error) {
	c := r.source
	chart, err := Load(c.files)
	if err == nil {
		err = chartutil.ProcessDependencies(chart, values)
	}
	if err != nil {
		return rendered, err
	}
	if rendered.TakeOver, err = c.takeOver(chart, values, r.cluster); err != nil {
		return rendered, err
	}
	var crds decoded
	if !c.From.SkipCRDs {
		if crds, err = crdsOf(chart, c.decode); err != nil {
			return rendered, err
		}
	}
	state := c.stateFor(object.DigestOf(c.digest, c.Release.Namespace, values), r.cluster, rendered.TakeOver)
	if r.templates, err = c.prepare(chart, values, state, r.cluster, crds.documents); err != nil {
		return rendered, err
	}
	notices, err := r.checkInputs(ctx, state.Inputs)
	if err != nil {
		return rendered, err
	}
	r.know(state, rendered.TakeOver)
	result, err := r.resolve(ctx)
	if r.readFailure != nil {
		return rendered, r.readFailure
	} else if err != nil {
		return rendered, r.withoutDependentWords(ctx, err)
	}
	rendered.Documents, rendered.Unclear, rendered.State = withCRDs(result.Output, crds.documents), result.Unclear, state
	rendered.Notices = slices.Concat(crds.notices, notices, result.Notices, r.noticeOfDraws(result))
	generated.Pin(rendered.Documents, result.Pins)
	places := generated.Places(result.Values)
	for _, document := range rendered.Documents {
		// A list shows the chart's objects once they exist, unless that may cost one its generated value.
		if name := lookupName(document.Object); result.NotFound[name] || (result.Unlisted[name] && places.HasLeafOf(object.RefOf(document.Object))) {
			state.NotFound = append(state.NotFound, name)
		}
	}
	state.Generated, state.GeneratedFields, state.Inherited, state.Rendered = result.Values, result.Fields, result.Pins, result.Digest
	state.Lookups, state.APIVersions = r.lookups.refs(), r.cluster.APIVersions
	if r.cluster.AsFirstInstall != nil {
		rendered.InUse = result.InUse
		return rendered, context.Cause(ctx)
	}
	state.Secrets, state.Notes = r.findSecrets(ctx, result, rendered.Documents)
	rendered.Notices = append(rendered.Notices, r.keepHelmsTexts(rendered)...)
	return rendered, cmp.Or(r.readFailure, context.Cause(ctx))
}

// checkInputs takes some time, and is spared for inputs that are stored: those have passed it.
// A chart that reads the cluster is tried each time, since a loop may go by what it finds there.
func (r *rendering) checkInputs(ctx context.Context, inputs string) (notices []string, err error) {
	at := slices.IndexFunc(r.cluster.Stored, func(stored object.Chart) bool { return stored.Inputs == inputs })
	isKnown := r.source.tried.Load() == inputs || (at >= 0 && len(r.cluster.Stored[at].Lookups) == 0)
	if r.source.Untrusted && !isKnown {
		looksUp, err := r.tryInSandbox(ctx)
		if err != nil {
			return nil, err
		} else if !looksUp {
			r.source.tried.Store(inputs)
		}
	}
	if at >= 0 {
		return nil, nil
	}
	return checkSchema(r.chart, r.values)
}

// know gathers what tells the release's generated values.
func (r *rendering) know(state *object.Chart, takeOver *TakeOver) {
	stored := r.cluster.Stored
	r.known = generated.Known{
		Now: r.cluster.Now, Namespace: r.source.Release.Namespace, Inputs: state.Inputs, Stored: stored, Earlier: r.cluster.Shipped,
		Upgrades: len(stored) > 0, Regenerate: r.source.given.flags.Regenerate, Live: r.live, FindsInUse: r.cluster.AsFirstInstall != nil,
	}
	if takeOver != nil {
		r.known.Earlier = slices.Concat(r.known.Earlier, takeOver.Documents, takeOver.hooks)
		r.known.Upgrades = r.known.Upgrades || takeOver.Changed
	}
	if len(stored) > 0 && stored[0].Inputs == state.Inputs {
		r.notFound = stored[0].NotFound
	}
	listed := map[string][]*object.Object{}
	r.known.OwnSecrets = func(namespace string) []*object.Object {
		if _, done := listed[namespace]; !done && r.cluster.OwnSecrets != nil {
			listed[namespace] = r.cluster.OwnSecrets(namespace)
			// One list spares a read for each of them.
			for _, own := range listed[namespace] {
				r.reads.found[lookupKey{"v1", object.Secret.Kind, namespace, own.GetName()}] = own.Object
			}
		}
		return listed[namespace]
	}
}

func (r *rendering) live(apiVersion string, ref object.Ref) *object.Object {
	if ref.Is(object.Secret) {
		r.known.OwnSecrets(ref.Namespace)
	}
	fields, err := r.reads.lookup(apiVersion, ref.Kind, ref.Namespace, ref.Name)
	if r.readFailure = cmp.Or(r.readFailure, err); len(fields) == 0 {
		return nil
	}
	return &object.Object{Object: fields}
}

// noticeOfDraws is for a command without a cluster, whose output someone may apply over a running install.
func (r *rendering) noticeOfDraws(result generated.Result) []string {
	const most = 3
	if !r.cluster.Printed || len(result.Drawn) == 0 {
		return nil
	}
	places := strings.Join(result.Drawn[:min(len(result.Drawn), most)], ", ")
	if len(result.Drawn) > most {
		places += fmt.Sprintf(" and %d more", len(result.Drawn)-most)
	}
	return []string{"new values were drawn for " + places + ", since this command reads no cluster; applied to a running install, they replace those in use"}
}
