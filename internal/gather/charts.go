package gather

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/sandbox"
	"github.com/staged-installer/installer/internal/state"
)

// chartRendering is what came with the rendering that a request holds.
type chartRendering struct {
	// record is the version of the record that it rests on. With any other, the chart is rendered again.
	record string
	// identity is that of the request's chart, which a pass lets go of once the revision is fixed.
	identity string
	helm     facts.Helm
	takeOver *chart.TakeOver
	// forbidden is what the user may not look up, in a partial request.
	forbidden map[object.Ref]error
	// regenerate are the entries of --regenerate.
	regenerate []string
	// attempted means that the newest revision has the same chart and values, whatever its outcome.
	attempted bool
	// assumes means that it takes the release's dependencies as installed.
	assumes bool
}

// isCurrent reports whether a rendering, which may be nil, is still the one that the cluster would give.
// One that assumes does so only while no release has had work to do.
func (r Reader) isCurrent(rendering *chartRendering, rec *state.Record) bool {
	return rendering != nil && rendering.record == rec.Version() && (!rendering.assumes || r.Reads.HaveLasted())
}

// Rendered returns the request with its chart's objects as they are in this cluster. Adopt is as for ForApply.
func (r Reader) Rendered(ctx context.Context, request Request, adopt bool) (Request, error) {
	if request.Chart == nil {
		return request, nil
	}
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	request.rendering = nil
	_, request, err := r.sharing().open(ctx, request, adopt)
	if _, isMisplaced := errors.AsType[misplaced](err); isMisplaced {
		return request, nil // Its pass or its plan shows the finding.
	}
	return request, err
}

// RenderedAhead is Rendered for a release that runs with others, which must know what it ships.
// A chart with dependencies may fail until those are installed. It is rendered again if they change, or if it looks anything up.
func (r Reader) RenderedAhead(ctx context.Context, request Request, dependencies []record.Release, adopt bool) (Request, error) {
	request.Assumed = dependencies
	rendered, err := r.Rendered(ctx, request, adopt)
	if _, forbidden := errors.AsType[forbiddenValues](err); !forbidden && len(dependencies) == 0 {
		return rendered, err
	}
	rendered.Assumed = nil
	if rendered.rendering != nil && len(rendered.Release.Chart.Lookups) == 0 {
		rendered.rendering.assumes = true
	} else {
		rendered.rendering = nil
	}
	return rendered, nil
}

func (r Reader) renderChart(ctx context.Context, request Request, s stored, adopt bool) (Request, error) {
	rec, apis := s.record, s.apis
	if request.Chart == nil || r.isCurrent(request.rendering, rec) {
		return request, nil
	}
	lookups := &chartLookups{client: r.Client, apis: apis, assumed: request.Assumed}
	if request.Partial {
		lookups.forbidden = map[object.Ref]error{}
	}
	seen := lookups.cluster(ctx, s.version, request.Release.Name)
	seen.NextRevision = max(rec.Current, 1)
	var err error
	seen.Stored, seen.Shipped, err = r.storedCharts(ctx, request, rec)
	if err != nil {
		return request, err
	}
	seen.Installed = rec.Current != 0 || request.upgrades || (len(seen.Stored) > 0 && seen.Stored[0].IsUpgrade)
	if latest := rec.Latest(); latest != nil {
		seen.NextRevision = latest.Number + 1
	}
	seen.APIVersions = apiVersionsOf(apis, seen.Stored)
	helmRecord, helm, err := r.findHelm(ctx, request, rec, seen.Stored, adopt)
	if err != nil {
		return request, err
	}
	if seen.Helm = helm; rec.Current == 0 {
		seen.Application = func(documents []object.Document) *object.GivenValues {
			return lookups.application(ctx, documents, request.Release.Namespace)
		}
	}
	loaded, err := request.Chart.Render(ctx, seen)
	for _, from := range request.Chart.ValuesFrom() {
		if refusal := lookups.forbidden[from]; refusal != nil {
			return request, forbiddenValues{refusal}
		}
	}
	if errors.Is(err, sandbox.ErrBusy) && errors.Is(err, cluster.ErrTimeout) && lookups.failure == nil {
		return request, check.Refuse("%v", err) // Templates that outlast the timeout will do so again.
	}
	if failure := cmp.Or(lookups.failure, context.Cause(ctx)); failure != nil {
		return request, failure
	} else if err != nil {
		return request, check.Refuse("%v", err)
	}
	attempted := len(seen.Stored) > 0 && seen.Stored[0].Inputs == loaded.Chart.Inputs
	if !attempted {
		for _, notice := range loaded.Notices {
			r.Report(apply.Event{Kind: apply.Notice, Release: request.Release.Name, Text: notice})
		}
	}
	request = request.With(loaded)
	request.rendering = &chartRendering{
		record: rec.Version(), identity: request.Chart.Identity(), takeOver: loaded.TakeOver, forbidden: lookups.forbidden, attempted: attempted,
		regenerate: request.Chart.Regenerates(),
	}
	return request.withHelmRecord(helmRecord, apis), nil
}

// storedCharts returns what the newest revision and the current one keep of a chart, and their objects. After a rollback it adds the one
// that was undone, so that its passwords are not lost, and a daemon knows the same objects for what it has rolled back.
func (r Reader) storedCharts(ctx context.Context, request Request, rec *state.Record) (charts []object.Chart, shipped []object.Document, err error) {
	for n, revision := range slices.Backward(rec.Revisions) {
		undone := n == len(rec.Revisions)-2 && rec.Latest().RollbackOf != 0
		if n < len(rec.Revisions)-1 && revision.Number != rec.Current && !undone {
			continue
		}
		release, err := state.Get[record.Release](ctx, r.Store(request), rec.Name, revision.Content)
		// Without a revision, the generated values are read from the live objects.
		if err != nil && !errors.Is(err, state.ErrDamaged) {
			return nil, nil, err
		} else if release.Chart != nil {
			charts = append(charts, *release.Chart)
		}
		shipped = append(shipped, release.Documents...)
	}
	return charts, shipped, nil
}

// apiVersionsOf lists what the cluster serves as Helm does. A group that does not answer is as it was last seen.
func apiVersionsOf(apis object.APIs, stored []object.Chart) []string {
	// Discovery leaves out groups of which nothing can be read.
	versions := []string{"authentication.k8s.io/v1", "authorization.k8s.io/v1"}
	for _, resources := range apis.Kinds {
		for _, resource := range resources {
			versions = append(versions, resource.GroupVersion().String(), resource.GroupVersion().String()+"/"+resource.Kind)
		}
	}
	for _, chart := range stored {
		for _, version := range chart.APIVersions {
			if group, _, _ := strings.Cut(version, "/"); apis.Failed[group] {
				versions = append(versions, version)
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// EmptyCluster is what a chart sees of a cluster with these kinds, if its lookups find nothing.
func EmptyCluster(version string, apis object.APIs) chart.Cluster {
	return chart.Cluster{
		Version: version, APIVersions: apiVersionsOf(apis, nil), Now: time.Now(),
		Lookup: func(_, _, _, _ string) (map[string]any, error) { return map[string]any{}, nil },
	}
}
