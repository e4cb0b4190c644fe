package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// lockName matches the name that is made up for a repair that is no release's own.
var lockName = regexp.MustCompile(`^repair-[0-9a-f]{10}$`)

// TitleOf calls a release by its source, if its name would mean nothing to the reader.
func TitleOf(release record.Release) string {
	if lockName.MatchString(release.Name) {
		return strings.Join(release.Sources, ", ")
	}
	return release.Name
}

// nameFor returns the name under which servers are repaired from their live objects.
func nameFor(servers ...DeadServer) string {
	var services []string
	for _, server := range servers {
		if lockName.MatchString(server.Unfinished) {
			return server.Unfinished
		}
		services = append(services, server.Service.String())
	}
	return fmt.Sprintf("repair-%.10s", object.DigestOfAll(services))
}

// liveRelease takes a server as it is. Its webhooks are the release's because they call its Service.
func (s searching) liveRelease(ctx context.Context, server DeadServer) record.Release {
	release := record.Release{Name: nameFor(server), Namespace: server.Service.Namespace, Sources: []string{"the live objects of " + server.Service.String()}}
	objects := slices.DeleteFunc(slices.Clone(server.parts), func(o *object.Object) bool { return object.RefOf(o).IsWebhookConfiguration() })
	for _, workload := range server.workloads {
		// One that is newer than the pods' last try is a reason to restart them.
		for _, ref := range slices.DeleteFunc(object.Requirements(workload), func(ref object.Ref) bool { return !ref.Is(object.ConfigMap) }) {
			if live, _ := s.Client.Get(ctx, cluster.ConfigMaps, ref); live != nil {
				objects = append(objects, live)
			}
		}
	}
	allAtZero := !slices.ContainsFunc(server.workloads, wantsPods)
	for n, live := range objects {
		document := asItIs(live)
		if n == 0 && allAtZero {
			object.Remove(document.Object.Object, "spec", "replicas") // That makes it one.
		}
		release = withDocuments(release, document)
	}
	return release
}

func asItIs(live *object.Object) object.Document {
	o := live.DeepCopy()
	object.StripServerFields(o)
	return object.Document{Object: o, Origin: gather.FromCluster}
}

// withCallersOf adds the CRDs and APIServices that call a server in vain. Its source may lack them, as Helm's record does a chart's crds/.
func withCallersOf(server DeadServer, release record.Release) record.Release {
	for _, live := range object.OfKind(server.parts, object.CRD, object.APIService) {
		release = withDocuments(release, asItIs(live))
	}
	return release
}

// withDocuments adds those that the release lacks. Each must name its namespace.
func withDocuments(release record.Release, documents ...object.Document) record.Release {
	has := map[object.Ref]bool{}
	for _, document := range release.Documents {
		has[object.RefOf(document.Object)] = true
	}
	release.Documents = slices.Concat(release.Documents, slices.DeleteFunc(slices.Clone(documents), func(document object.Document) bool {
		return has[object.RefOf(document.Object)]
	}))
	return release
}

// placed returns a release's documents, each with its namespace.
func (s searching) placed(release record.Release) (documents []object.Document) {
	desired, _ := facts.Resolve(release, s.snapshot.APIs)
	for _, d := range desired {
		documents = append(documents, object.Document{Object: object.WithoutReleaseLabel(d.Object), Origin: d.Origin, Rules: d.Rules})
	}
	return documents
}

// withConfigMapsOf is all that the watchdog takes from a source. Anything else that is gone may have been deleted on purpose.
func (s searching) withConfigMapsOf(server DeadServer, release, source record.Release) record.Release {
	release.Sources = source.Sources
	return withDocuments(release, slices.DeleteFunc(s.placed(source), func(document object.Document) bool {
		ref := object.RefOf(document.Object)
		return !ref.Is(object.ConfigMap) || ref.Namespace != release.Namespace || !server.mayNeed(ref)
	})...)
}
