package importer

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

// repository is one that helm repo add has stored, with the versions of its charts.
type repository struct {
	address  string
	versions map[string][]string
}

func (i Importer) repositories(ctx context.Context) (all []repository) {
	addresses, err := source.HelmRepositories()
	if err != nil {
		i.Notice(err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		versions, err := i.Sources.Versions(ctx, addresses[name])
		if err != nil {
			i.Notice("the repository " + name + " is passed over: " + err.Error())
		}
		all = append(all, repository{addresses[name], versions})
	}
	return all
}

// chartFinder finds out where the charts are from.
type chartFinder struct {
	Importer
	repositories func() []repository
}

// find gives a release the first address that has its very chart, or else the chart from Helm's record. It may return nil.
func (f chartFinder) find(ctx context.Context, r *Release) *chart.Source {
	seen := config.Release{Name: r.Name, ReleaseName: r.HelmName, Namespace: r.Namespace}
	for _, from := range f.candidates(r) {
		files, err := render.DownloadChart(ctx, f.Sources, from)
		if err != nil {
			f.Notice("release " + r.Name + ": " + err.Error())
			if r.manager != nil {
				r.origin = from // It is right, and only out of this machine's reach.
			}
			continue
		}
		if found, err := render.ChartOf(files, seen); err == nil && (r.helm == nil || found.IsIn(r.helm)) {
			r.origin = from
			return found
		}
	}
	files := filesInRecord(r.helm)
	found, err := render.ChartOf(files, seen)
	if err == nil && r.origin.Ref == "" {
		r.saved = files
	} else if r.origin.Ref == "" {
		r.Lacks = "the address of its chart"
	}
	if err != nil {
		return nil
	}
	return found
}

func (f chartFinder) candidates(r *Release) (all []config.Source) {
	if r.manager != nil {
		from := r.manager.Release.Sources[0]
		if r.helm != nil && source.IsRange(from) {
			from.Version, _, _ = strings.Cut(r.helm.ChartVersion, "+") // Flux adds the digest of an artifact.
		}
		if from.Ref != "" {
			return []config.Source{from}
		}
	}
	if r.helm == nil {
		return nil
	}
	for _, repository := range f.repositories() {
		if slices.Contains(repository.versions[r.helm.ChartName], r.helm.ChartVersion) {
			all = append(all, config.Source{Ref: r.helm.ChartName, Repo: repository.address, Version: r.helm.ChartVersion})
		}
	}
	return all
}

var ofSubchart = regexp.MustCompile(`(?m)^# Source: [^/]+/charts/`)

// filesInRecord returns nil unless the record, which may be nil, has the whole chart. It never has a subchart.
func filesInRecord(helm *object.HelmRelease) []source.File {
	var metadata struct{ Dependencies []json.RawMessage }
	if helm == nil || json.Unmarshal(helm.Metadata, &metadata) != nil || len(metadata.Dependencies) > 0 ||
		slices.ContainsFunc(slices.Concat(helm.Manifests, helm.Hooks), ofSubchart.MatchString) {
		return nil
	}
	contents := map[string][]byte{}
	maps.Copy(contents, helm.Files)
	maps.Copy(contents, helm.Templates)
	// Both were decoded from JSON.
	contents["Chart.yaml"], _ = yaml.JSONToYAML(helm.Metadata)
	if len(helm.Defaults) > 0 {
		contents["values.yaml"], _ = yaml.Marshal(helm.Defaults)
	}
	if len(helm.Schema) > 0 {
		contents["values.schema.json"] = helm.Schema
	}
	var files []source.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if !filepath.IsLocal(name) {
			return nil
		}
		files = append(files, source.File{Name: name, Content: contents[name]})
	}
	return files
}
