package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/state"
)

// With returns the request with a rendering of its sources.
func (r Request) With(loaded render.Loaded) Request {
	r.Release = plan.Release{
		Name: r.Release.Name, Namespace: r.Release.Namespace, ReleaseName: r.Release.ReleaseName, DependsOn: r.Release.DependsOn,
		Documents: loaded.Documents, Checks: loaded.Checks, LeastKubernetes: loaded.LeastKubernetes, Chart: loaded.Chart,
		Stepwise: loaded.Stepwise, Secrets: loaded.Secrets,
	}
	for _, digest := range loaded.Digests {
		r.Release.Sources = append(r.Release.Sources, digest.Source)
	}
	r.Findings = nil
	for _, repeat := range loaded.Repeats {
		finding := check.Finding{
			Code: check.DuplicateEntry, Severity: check.Warning, Object: repeat.Object.String(),
			Message: repeat.Message, Fix: "correct the list in " + repeat.Origin,
		}
		if repeat.Loses {
			finding.Severity = check.Error
			finding.Fix = "server-side apply cannot hold both items; " + finding.Fix + ", or accept the loss with --skip-check " + string(check.DuplicateEntry)
		}
		r.Findings = append(r.Findings, finding)
	}
	for _, unclear := range loaded.Unclear {
		r.Findings = append(r.Findings, check.UnclearValue(unclear.Object, unclear.Place, unclear.Why))
	}
	r.Findings = r.Findings.Finished(r.Options.SkipChecks)
	return r
}

// chartRendering is what came with the rendering that a request holds.
type chartRendering struct {
	// record is the version of the record that it rests on. With any other, the chart is rendered again.
	record string
	// identity is that of the request's chart, which a pass lets go of once the revision is fixed.
	identity string
	helm     plan.Helm
	takeOver *chart.TakeOver
	// unseen is what a review's user may not look up.
	unseen map[object.Ref]error
	// regenerate are the entries of --regenerate.
	regenerate []string
	// attempted means that the newest revision has the same chart and values, whatever its outcome.
	attempted bool
}

// Rendered returns the request with its chart's objects as they are in this cluster. It stores nothing.
func (i *Installer) Rendered(ctx context.Context, request Request) (Request, error) {
	if request.Chart == nil {
		return request, nil
	}
	ctx, limit := limitTime(ctx, request.Timeout)
	defer limit.stop()
	i = i.sharing()
	preview, apis, version, err := i.readRecords(ctx, request)
	if err != nil {
		return request, err
	}
	request.rendering = nil
	if findings, err := i.checkBinding(ctx, request, preview.record); err != nil || len(findings) > 0 {
		return request, err // Its pass or its plan shows the finding.
	}
	return i.renderChart(ctx, request, preview.record, apis, version)
}

// RenderAll renders the charts of releases that will run together, so that each knows what the others ship.
// A chart with dependencies is rendered again once those are installed, and may fail until then.
func (i *Installer) RenderAll(ctx context.Context, requests []Request) ([]Request, error) {
	requests = slices.Clone(requests)
	for n, request := range requests {
		if request.Chart == nil || len(requests) == 1 {
			continue
		}
		request.assumed = dependenciesOf(request, requests)
		rendered, err := i.Rendered(ctx, request)
		if _, unseen := errors.AsType[unseenValues](err); unseen || len(request.assumed) > 0 {
			rendered.assumed, rendered.rendering = nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("release %s: %w", request.Release.Name, err)
		}
		requests[n] = rendered
	}
	return requests, Collisions(requests)
}

func (i *Installer) renderChart(
	ctx context.Context, request Request, record *state.Record, apis plan.APIs, version string,
) (Request, error) {
	if request.Chart == nil || (request.rendering != nil && request.rendering.record == record.Version()) {
		return request, nil
	}
	lookups := &chartLookups{Installer: i, apis: apis, assumed: request.assumed}
	if request.Reviews {
		lookups.unseen = map[object.Ref]error{}
	}
	cluster := chart.Cluster{
		Version: version, Now: time.Now(), Installed: record.Current != 0, NextRevision: max(record.Current, 1),
		Lookup: func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return lookups.lookup(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name)
		},
		OwnSecrets: func(namespace string) []*object.Object {
			return lookups.ownSecrets(ctx, request.Release.Name, namespace)
		},
	}
	var err error
	if cluster.Stored, cluster.Shipped, err = i.storedCharts(ctx, request, record); err != nil {
		return request, err
	}
	if latest := record.Latest(); latest != nil {
		cluster.NextRevision = latest.Number + 1
	}
	cluster.APIVersions = apiVersionsOf(apis, cluster.Stored)
	helmRecord, helm, err := i.findHelm(ctx, request, record, cluster.Stored)
	if err != nil {
		return request, err
	}
	cluster.Helm = helm
	loaded, err := request.Chart.Render(ctx, cluster)
	for _, from := range request.Chart.ValuesFrom() {
		if refusal := lookups.unseen[from]; refusal != nil {
			return request, unseenValues{refusal}
		}
	}
	if failure := cmp.Or(lookups.failure, context.Cause(ctx)); failure != nil {
		return request, failure
	} else if err != nil {
		return request, refuse("%v", err)
	}
	attempted := len(cluster.Stored) > 0 && cluster.Stored[0].Inputs == loaded.Chart.Inputs
	if !attempted {
		for _, notice := range loaded.Notices {
			i.Report(apply.Event{Kind: apply.Notice, Release: request.Release.Name, Text: notice})
		}
	}
	request = request.With(loaded)
	request.rendering = &chartRendering{
		record: record.Version(), identity: request.Chart.Identity(), takeOver: loaded.TakeOver, unseen: lookups.unseen, attempted: attempted,
		regenerate: request.Chart.Regenerates(),
	}
	request.noteHelm(helmRecord, apis)
	return request, nil
}

// storedCharts returns what the newest revision and the current one keep of a chart, and their objects. After a rollback it adds the one
// that was undone, so that its passwords are not lost, and a daemon knows the same objects for what it has rolled back.
func (i *Installer) storedCharts(ctx context.Context, request Request, record *state.Record) (charts []object.Chart, shipped []object.Document, err error) {
	for n, revision := range slices.Backward(record.Revisions) {
		undone := n == len(record.Revisions)-2 && record.Latest().RollbackOf != 0
		if n < len(record.Revisions)-1 && revision.Number != record.Current && !undone {
			continue
		}
		release, err := state.Get[plan.Release](ctx, i.store(request), record.Name, revision.Content)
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
func apiVersionsOf(apis plan.APIs, stored []object.Chart) []string {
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

// chartLookups reads for a chart. It keeps a failed read apart, since that is no fault of the chart.
type chartLookups struct {
	*Installer
	apis    plan.APIs
	assumed []plan.Release
	failure error
	// unseen, unless it is nil, collects the reads that the user may not make. They find nothing.
	unseen map[object.Ref]error
}

func (l *chartLookups) lookup(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	resource, served := l.apis.Find(kind)
	if !resource.Namespaced {
		namespace = ""
	}
	if !served || (resource.Namespaced && namespace == "" && name != "") {
		return map[string]any{}, nil
	}
	ref := object.NewRef(kind.GroupKind(), namespace, name)
	fields, err := l.read(ctx, resource, ref)
	if l.unseen != nil && cluster.LacksRight(err) {
		l.unseen[ref] = err
		return map[string]any{}, nil
	} else if err != nil {
		l.failure = fmt.Errorf("reading what the chart looks up: %w", err)
	}
	return fields, err
}

// ownSecrets returns none to a user who may not list them. The chart's Secrets are then read by their names.
func (l *chartLookups) ownSecrets(ctx context.Context, release, namespace string) []*object.Object {
	secrets, err := l.Client.List(ctx, cluster.Secrets, namespace, labels.Set{object.ReleaseLabel: release}.String())
	if err != nil && !cluster.LacksRight(err) {
		l.failure = fmt.Errorf("reading the release's generated values: %w", err)
	}
	return secrets
}

func (l *chartLookups) read(ctx context.Context, resource plan.Resource, ref object.Ref) (map[string]any, error) {
	if ref.Name == "" {
		objects, err := l.Client.List(ctx, resource, ref.Namespace, "")
		list := map[string]any{"apiVersion": resource.GroupVersion().String(), "kind": resource.Kind + "List"}
		items := make([]map[string]any, len(objects))
		for n, o := range objects {
			items[n] = o.Object
		}
		object.SetMaps(list, items, "items")
		return list, err
	}
	live, err := l.Client.Get(ctx, resource, ref)
	for _, dependency := range l.assumed {
		live = cmp.Or(live, dependency.Objects(l.apis)[ref])
	}
	if live == nil {
		return map[string]any{}, err
	}
	return live.Object, err
}
