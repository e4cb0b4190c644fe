// Package importer turns the chart releases that Helm, Flux or Argo CD have made into a config. It only reads the cluster.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/gitops"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// Importer reads one cluster.
type Importer struct {
	Client *cluster.Client
	// Sources downloads charts, to compare them with Helm's records and to tell which values are secret.
	Sources *source.Loader
	// Namespace leaves out the releases of all others, unless it is "".
	Namespace string
	Notice    func(text string)
}

// Release is one entry of the config.
type Release struct {
	// Name is unique, and HelmName is what the chart sees.
	Name, HelmName, Namespace string
	// From names the tool that has made it.
	From string
	// Lacks says what a person must fill in, or is "".
	Lacks string

	// helm is nil for an Application, and manager for a release of Helm alone.
	helm    *object.HelmRelease
	manager *gitops.Manager
	// origin has no Ref if the chart's address is not known. Saved is then the chart from Helm's record, or nil.
	origin config.Source
	saved  []source.File
	// plain and secret are the two parts of its values.
	plain, secret map[string]any
	objects       []object.Ref
	dependsOn     []string
}

// Releases returns the cluster's chart releases, ordered by name.
func (i Importer) Releases(ctx context.Context) ([]*Release, error) {
	apis, err := i.Client.Discover(ctx)
	if err != nil {
		return nil, err
	}
	version, err := i.Client.Version(ctx)
	if err != nil {
		return nil, err
	}
	configurations, err := i.Client.WebhookConfigurations(ctx)
	if err != nil {
		return nil, err
	}
	namespaces, err := i.Client.ListMetadata(ctx, cluster.Namespaces, "", "")
	if err != nil {
		return nil, err
	}
	releases, err := i.find(ctx, gitops.Reader{Client: i.Client, APIs: apis})
	if err != nil {
		return nil, err
	}
	releases = named(slices.DeleteFunc(releases, func(r *Release) bool { return i.Namespace != "" && r.Namespace != i.Namespace }))
	charts := chartFinder{Importer: i, repositories: sync.OnceValue(func() []repository { return i.repositories(ctx) })}
	for _, release := range releases {
		release.takeValues(ctx, charts.find(ctx, release), gather.EmptyCluster(version, apis), apis)
	}
	admission := webhook.Admission{APIs: apis, Namespaces: map[string]labels.Set{}}
	for _, namespace := range namespaces {
		admission.Namespaces[namespace.GetName()] = namespace.GetLabels()
	}
	addDependencies(releases, admission, webhook.Webhooks(configurations...))
	return releases, context.Cause(ctx)
}

// find reads Helm's records, and the Flux and Argo CD objects.
func (i Importer) find(ctx context.Context, managers gitops.Reader) (releases []*Release, err error) {
	records, err := state.HelmRecords(ctx, i.Client)
	if err != nil {
		return nil, fmt.Errorf("listing Helm's records: %w", err)
	}
	for _, ref := range object.SortedRefs(records) {
		helm, err := records[ref].Read(ctx, i.Client)
		switch {
		case errors.Is(err, state.ErrDamaged):
			i.Notice("left out: " + err.Error())
		case err != nil:
			return nil, err
		case helm != nil:
			releases = append(releases, &Release{HelmName: ref.Name, Namespace: cmp.Or(helm.Namespace, ref.Namespace), From: "Helm", helm: helm})
		}
	}
	for _, kind := range []schema.GroupKind{object.FluxHelmRelease, object.ArgoApplication} {
		all, err := managers.All(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, manager := range all {
			releases = i.withManager(releases, manager)
		}
	}
	return releases, nil
}

func (i Importer) withManager(releases []*Release, manager gitops.Manager) []*Release {
	if manager.Release == nil || manager.IsForAnotherCluster() {
		i.Notice("left out: " + manager.Ref.String() + " installs no chart into this cluster")
		return releases
	}
	name, namespace := manager.Release.Name, cmp.Or(manager.Release.Namespace, "default")
	at := slices.IndexFunc(releases, func(r *Release) bool { return r.HelmName == name && r.Namespace == namespace })
	isFlux := manager.Ref.Is(object.FluxHelmRelease)
	if at < 0 && isFlux {
		i.Notice("left out: " + manager.Ref.String() + " has installed nothing")
		return releases
	} else if at < 0 {
		at, releases = len(releases), append(releases, &Release{HelmName: name, Namespace: namespace})
	}
	releases[at].manager, releases[at].From = &manager, "Flux"
	if !isFlux {
		// A record of Helm's is from the time before Argo CD.
		releases[at].From, releases[at].helm = "Argo CD", nil
	}
	return releases
}

// named gives each release its own name, with the namespace where two have the same.
func named(releases []*Release) []*Release {
	count, taken := map[string]int{}, map[string]bool{}
	for _, r := range releases {
		count[r.HelmName]++
	}
	for _, r := range releases {
		stem := r.HelmName
		if count[stem] > 1 {
			stem += "-" + r.Namespace
		}
		stem = strings.Trim(notOfAName.ReplaceAllString(strings.ToLower(stem[:min(len(stem), 58)]), "-"), "-")
		r.Name = stem
		for n := 2; taken[r.Name] || r.Name == ""; n++ {
			r.Name = fmt.Sprint(cmp.Or(stem, "release"), "-", n)
		}
		taken[r.Name] = true
	}
	slices.SortFunc(releases, func(a, b *Release) int { return strings.Compare(a.Name, b.Name) })
	return releases
}

var notOfAName = regexp.MustCompile(`[^a-z0-9]+`)
