package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
	"github.com/staged-installer/installer/internal/state"
)

// trace looks for a server's release: among this installer's, then in Helm's records, then in the catalogue.
func (x *examination) trace(ctx context.Context, outage check.Outage) (server DeadServer, err error) {
	server = DeadServer{Outage: outage}
	workloads, parts := x.partsOf(outage)
	server.Release = x.releaseWith(outage)
	if server.Release != "" {
		return server, nil
	}
	server.Helm, err = x.helmRelease(ctx, parts)
	if server.Helm != nil || err != nil {
		return server, err
	}
	name, version := "", ""
	for _, part := range parts {
		labels := part.GetLabels()
		name = cmp.Or(name, labels["app.kubernetes.io/part-of"], labels["app.kubernetes.io/name"])
		version = cmp.Or(version, object.VersionOf(part))
	}
	server.Software = strings.TrimSpace(name + " " + version)
	server.Catalogue = source.CatalogueEntryWith(outage.Names(), parts)
	server.Missing = x.missingFor(ctx, workloads)
	return server, nil
}

// partsOf returns the live workloads of a server, and those together with its Service and its callers.
func (x *examination) partsOf(outage check.Outage) (workloads, parts []*object.Object) {
	if server := x.webhooks.Server(outage.Service); server != nil {
		for _, ref := range server.Workloads {
			workloads = append(workloads, x.snapshot.Live[ref])
		}
	}
	parts = append(slices.Clone(workloads), x.snapshot.Live[outage.Service])
	for _, caller := range outage.Callers {
		parts = append(parts, x.snapshot.Live[caller.Configuration])
	}
	return workloads, slices.DeleteFunc(parts, func(o *object.Object) bool { return o == nil })
}

func (x *examination) releaseWith(outage check.Outage) string {
	for _, name := range slices.Sorted(maps.Keys(x.records)) {
		rec := x.records[name]
		if _, listed := rec.Inventory[outage.Service]; listed && rec.Effective() != nil {
			return name
		}
	}
	return ""
}

func (x *examination) helmRelease(ctx context.Context, parts []*object.Object) (*record.Release, error) {
	at := slices.IndexFunc(parts, func(o *object.Object) bool { return o.GetAnnotations()[render.HelmName] != "" })
	if at < 0 {
		return nil, nil
	}
	marks := parts[at].GetAnnotations()
	release := &record.Release{Name: marks[render.HelmName], Namespace: marks[render.HelmNamespace]}
	_, helm, err := state.FindHelmRelease(ctx, x.Client, release.Namespace, release.Name)
	if helm == nil || err != nil {
		return nil, err
	}
	release.Sources = []string{fmt.Sprintf("Helm's record of %s/%s (%s %s)", release.Namespace, release.Name, helm.ChartName, helm.ChartVersion)}
	release.Documents, err = render.AsHelmInstalled(release.Name, helm)
	if err != nil {
		return nil, check.Refuse("%v", err)
	}
	return release, nil
}

// missingFor leaves out what it may not read.
func (x *examination) missingFor(ctx context.Context, workloads []*object.Object) (missing []object.Ref) {
	for _, workload := range workloads {
		account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
		for _, ref := range append(object.Requirements(workload), account) {
			resource, _ := x.snapshot.APIs.Preferred(ref.GroupKind())
			if live, err := x.Client.Get(ctx, resource, ref); live == nil && err == nil && !slices.Contains(missing, ref) {
				missing = append(missing, ref)
			}
		}
	}
	return missing
}

// WasRemoved reports whether a server's Service is gone, and so are all workloads of the previewed release.
func (s DeadServer) WasRemoved(preview *rollout.Preview) bool {
	return !slices.ContainsFunc(preview.Analysis.Targets, func(t *order.Target) bool {
		return t.Live != nil && (t.Ref == s.Service || t.Ref.KeepsPodsRunning())
	})
}

// WithoutAbsentFiles leaves out each file of a catalogue entry of which the cluster has nothing, since that was never installed.
func WithoutAbsentFiles(request gather.Request, preview *rollout.Preview) gather.Request {
	fileOf := func(origin string) string { return origin[:max(strings.LastIndex(origin, ":"), 0)] }
	installed := map[string]bool{}
	for _, t := range preview.Analysis.Targets {
		installed[fileOf(t.Origin)] = installed[fileOf(t.Origin)] || t.Live != nil
	}
	request.Release.Documents = slices.DeleteFunc(slices.Clone(request.Release.Documents), func(document object.Document) bool {
		return !installed[fileOf(document.Origin)]
	})
	return request
}

// NameForRepair finds the release that the objects belong to, or makes a name under which to lock the repair.
func NameForRepair(ctx context.Context, i *rollout.Installer, request gather.Request) (string, error) {
	records, err := i.Reader().Records(ctx, request)
	if err != nil {
		return "", err
	}
	request.Release.Name = "repair"
	desired, _ := facts.Resolve(request.Release, object.APIs{})
	best, mostShared := fmt.Sprintf("repair-%.10s", facts.Digest(desired)), len(desired)/2
	for _, rec := range records {
		shared := 0
		for _, d := range desired {
			if _, listed := rec.Inventory[d.Ref]; listed {
				shared++
			}
		}
		if shared > mostShared {
			best, mostShared = rec.Name, shared
		}
	}
	return best, nil
}
