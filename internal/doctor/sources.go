package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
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

// Downloads read the sources that are not in the cluster. Without them, such a source is taken to be there.
type Downloads struct {
	Catalogue func(ctx context.Context, entry string) (rollout.ApplyRequest, error)
	Chart     func(context.Context, config.Release) (rollout.ApplyRequest, error)
}

// errNotDownloaded stands for a source that a search without Downloads has found.
var errNotDownloaded = errors.New("the source was not downloaded")

// finder returns the request for a server's release, or nil if it does not have that.
type finder func(context.Context, DeadServer) (*gather.Request, error)

// sourceOf looks for a server's release. What must be downloaded is tried only if something may be missing.
func (s searching) sourceOf(ctx context.Context, server DeadServer) (*gather.Request, error) {
	finders := []finder{s.storedRevision, s.helmRecord, s.watchdogsCopy}
	if s.Unattended {
		// Only the copy knows which ConfigMaps were deleted on purpose.
		finders = []finder{s.watchdogsCopy, s.storedRevision, s.helmRecord}
	}
	if server.needsSource() || server.Cure == check.Restore || !slices.ContainsFunc(server.workloads, wantsPods) {
		finders = append(finders, s.namedChart, s.catalogueEntry)
	}
	for _, find := range finders {
		if request, err := find(ctx, server); request != nil || err != nil {
			return request, err
		}
	}
	return nil, nil
}

func wantsPods(workload *object.Object) bool {
	return object.Int(workload.Object, 1, "spec", "replicas") > 0
}

func (s searching) storedRevision(ctx context.Context, server DeadServer) (*gather.Request, error) {
	if server.Release == "" {
		return nil, nil
	}
	request, err := StoredRequest(ctx, s.Reader(), s.Settings.Request, server.Release)
	return &request, err
}

// StoredRequest returns the request with the revision of a release that is in force.
func StoredRequest(ctx context.Context, reader gather.Reader, request gather.Request, name string) (gather.Request, error) {
	request.Release.Name = name
	record, err := reader.History(ctx, request)
	if err != nil {
		return request, err
	}
	return reader.Stored(ctx, request, record.Effective())
}

func (s searching) helmRecord(ctx context.Context, server DeadServer) (*gather.Request, error) {
	at := slices.IndexFunc(server.parts, func(o *object.Object) bool { return object.HelmReleaseOf(o) != "" })
	if at < 0 {
		return nil, nil
	}
	marks := server.parts[at].GetAnnotations()
	release := record.Release{Name: marks[render.HelmName], Namespace: marks[render.HelmNamespace]}
	_, helm, err := state.FindHelmRelease(ctx, s.Client, release.Namespace, release.Name)
	if helm == nil || err != nil {
		return nil, err
	}
	release.Sources = []string{fmt.Sprintf("Helm's record of %s/%s (%s %s)", release.Namespace, release.Name, helm.ChartName, helm.ChartVersion)}
	release.Documents, err = render.AsHelmInstalled(release.Name, helm)
	if err != nil {
		return nil, check.Refuse("%v", err)
	}
	return s.named(ctx, server, s.requestFor(release))
}

func (s searching) requestFor(release record.Release) gather.Request {
	request := s.Settings.Request
	request.Release = release
	return request
}

// named gives the release of another tool the name under which its repair is locked.
func (s searching) named(ctx context.Context, server DeadServer, request gather.Request) (_ *gather.Request, err error) {
	if request.Release.Name = server.Unfinished; server.Unfinished == "" {
		request.Release.Name, err = NameForRepair(ctx, s.Installer, request)
	}
	return &request, err
}

// watchdogsCopy has only ConfigMaps. A person's repair passes it over if something else is missing.
func (s searching) watchdogsCopy(ctx context.Context, server DeadServer) (*gather.Request, error) {
	copies, err := s.Reader().Store(s.Settings.Request).Copies(ctx)
	stored, exists := copies[server.Service]
	if !exists || len(server.workloads) == 0 {
		return nil, cluster.UnlessForbidden(err)
	}
	release := s.liveRelease(ctx, server)
	release.Sources = []string{"the watchdog's copy of the ConfigMaps of " + server.Service.String()}
	for _, copied := range stored.ConfigMaps {
		release = withDocuments(release, object.Document{Object: copied.Object, Origin: "the watchdog's copy"})
	}
	isElsewhere := func(missing object.Ref) bool { return release.Objects(s.snapshot.APIs)[missing] == nil }
	if !s.Unattended && slices.ContainsFunc(server.Missing, isElsewhere) {
		return nil, nil
	}
	return new(s.requestFor(release)), nil
}

func (s searching) namedChart(ctx context.Context, server DeadServer) (*gather.Request, error) {
	if server.Manager == nil || !server.Manager.IsWhole {
		return nil, nil
	} else if s.Downloads.Chart == nil {
		return nil, errNotDownloaded
	}
	loaded, err := s.Downloads.Chart(ctx, *server.Manager.Release)
	request := loaded.Request
	if err == nil {
		request, err = s.Reader().Rendered(ctx, request, false)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n  it is managed by %s; give a copy of that chart with -f", err, server.Manager)
	}
	request.Release.Sources = []string{server.Manager.String()}
	return s.named(ctx, server, request.Fixed())
}

func (s searching) catalogueEntry(ctx context.Context, server DeadServer) (*gather.Request, error) {
	entry := source.CatalogueEntryWith(server.Names(), server.parts)
	if entry == "" {
		return nil, nil
	}
	// Unlike a record, a label does not say that the release should still be there.
	removed := check.Refuse("the workloads of %s are gone, and so is %s\n  %s\n  if not, bring it back with -f %[1]s", entry, server.Service, server.Fix)
	if s.Downloads.Catalogue == nil && len(server.workloads) == 0 && s.snapshot.Live[server.Service] == nil {
		return nil, removed
	} else if s.Downloads.Catalogue == nil {
		return nil, errNotDownloaded
	}
	loaded, err := s.Downloads.Catalogue(ctx, entry)
	if err != nil {
		return nil, fmt.Errorf("%w\n  its labels point to %s; give a copy of that release's manifest with -f", err, entry)
	}
	if s.Unattended {
		return &loaded.Request, nil // Only its ConfigMaps are used, and the rest may be off limits.
	}
	preview, err := s.PreviewRepair(ctx, rollout.RepairRequest{Request: loaded.Request})
	if err != nil {
		return nil, err
	}
	remains := func(t *order.Target) bool {
		return t.Live != nil && (t.Ref == server.Service || t.Ref.KeepsPodsRunning())
	}
	if !slices.ContainsFunc(preview.Analysis.Targets, remains) {
		return nil, removed
	}
	return s.named(ctx, server, withoutAbsentFiles(loaded.Request, preview))
}

// withoutAbsentFiles leaves out each file of a catalogue entry of which the cluster has nothing, since that was never installed.
func withoutAbsentFiles(request gather.Request, preview *rollout.Preview) gather.Request {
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
