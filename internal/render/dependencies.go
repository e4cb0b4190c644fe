package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

// A chart in Git seldom has its subcharts in charts/. They are fetched as helm dependency build would, but only into memory.

// dependency is a subchart that a chart's folder lacks.
type dependency struct {
	name string
	// from has the Ref of a folder, or a Repo and an exact Version.
	from config.Source
}

// lackedBy returns the subcharts that a folder's files name and do not hold.
func lackedBy(dir string, files []source.File, parent config.Source) (lacked []dependency, err error) {
	loaded, err := chart.Load(files)
	if err != nil {
		return nil, nil //nolint:nilerr // The chart's own check words that.
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		isHeld := slices.ContainsFunc(loaded.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == wanted.Name })
		if isHeld || wanted.Repository == "" {
			continue
		}
		from, err := sourceOf(wanted, loaded.Lock, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: dependency %s: %w", filepath.Join(dir, chartFile), wanted.Name, err)
		}
		from.IsDependency, from.SHA256, from.CAFile, from.PullSecret = true, parent.SHA256, parent.CAFile, parent.PullSecret
		// Each alias of a subchart is an entry of its own.
		if !slices.ContainsFunc(lacked, func(d dependency) bool { return d.name == wanted.Name && d.from.Version == from.Version }) {
			lacked = append(lacked, dependency{wanted.Name, from})
		}
	}
	return lacked, nil
}

func sourceOf(wanted *helmchart.Dependency, lock *helmchart.Lock, dir string) (from config.Source, err error) {
	if folder, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		return config.Source{Ref: folder}, nil
	}
	from = config.Source{Ref: wanted.Name, Repo: wanted.Repository, Version: wanted.Version}
	alias := strings.TrimPrefix(strings.TrimPrefix(wanted.Repository, "@"), "alias:")
	isAlias := alias != wanted.Repository
	if lock != nil {
		at := slices.IndexFunc(lock.Dependencies, func(locked *helmchart.Dependency) bool {
			return locked != nil && locked.Name == wanted.Name && source.HasVersion(locked.Version, wanted.Version) &&
				(isAlias || strings.TrimSuffix(locked.Repository, "/") == strings.TrimSuffix(wanted.Repository, "/"))
		})
		if at < 0 {
			return from, errors.New("the chart's lock file has no such version or repository; run helm dependency update")
		}
		from.Repo, from.Version = lock.Dependencies[at].Repository, lock.Dependencies[at].Version
	}
	if isAlias && !strings.Contains(from.Repo, "://") {
		addresses, err := source.HelmRepositories()
		if from.Repo = addresses[alias]; from.Repo == "" {
			return from, cmp.Or(err, fmt.Errorf("this machine has no repository %s; add it with helm repo add, or give its address", alias))
		}
	}
	if source.IsRange(from) {
		return from, errors.New("its version is a range, and no Chart.lock says which to take; run helm dependency update")
	}
	return from, nil
}

// fetchSubchart returns the archive of a remote dependency.
type fetchSubchart func(config.Source) (source.File, error)

// wholeChart is a chart's folder with all its subcharts.
type wholeChart struct {
	files []source.File
	// folders are those that were read, and notices tell of links out of them.
	folders, notices []string
}

func readWholeChart(dir string, parent config.Source, fetch fetchSubchart, depth int) (whole wholeChart, err error) {
	whole.folders = []string{dir}
	if depth > maxChartDepth {
		return whole, fmt.Errorf("%s: file:// dependencies lead more than %d deep, or in a circle", dir, maxChartDepth)
	}
	if whole.files, err = filesInChartFolder(dir); err != nil {
		return whole, err
	}
	whole.notices = linksOutOf(dir, whole.files)
	lacked, err := lackedBy(dir, whole.files, parent)
	for _, d := range lacked {
		if err := whole.add(d, parent, fetch, depth); err != nil {
			return whole, fmt.Errorf("dependency %s of %s: %w", d.name, dir, err)
		}
	}
	if len(lacked) > 0 {
		// In the order of a folder, the chart has the same checksum after helm dependency build.
		slices.SortStableFunc(whole.files, func(a, b source.File) int {
			return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
		})
	}
	return whole, err
}

func (w *wholeChart) add(d dependency, parent config.Source, fetch fetchSubchart, depth int) error {
	if d.from.Repo != "" {
		archive, err := fetch(d.from)
		w.files = append(w.files, source.File{Name: "charts/" + d.name + "-" + d.from.Version + ".tgz", Content: archive.Content})
		return err
	}
	sub, err := readWholeChart(d.from.Ref, parent, fetch, depth+1)
	w.folders, w.notices = append(w.folders, sub.folders...), append(w.notices, sub.notices...)
	for _, file := range sub.files {
		w.files = append(w.files, source.File{Name: "charts/" + d.name + "/" + file.Name, Content: file.Content})
	}
	return err
}

// surveyFolder reads a chart's folder and downloads nothing. It returns what would be downloaded.
func surveyFolder(dir string, from config.Source) (whole wholeChart, remote []config.Source, err error) {
	from.SHA256 = ""
	whole, err = readWholeChart(dir, from, func(dependency config.Source) (source.File, error) {
		remote = append(remote, dependency)
		return source.File{}, nil
	}, 0)
	return whole, remote, err
}

// RemoteDependencies returns the subcharts that are downloaded for a source, which has some only if it is a chart's folder.
func RemoteDependencies(from config.Source) ([]config.Source, error) {
	dir, found := chartFolderAt(from)
	if !found {
		return nil, nil
	}
	_, remote, err := surveyFolder(dir, from)
	return remote, err
}

// SumOfFolder returns the pin of a chart's folder, with its subcharts downloaded anew.
func (r Reader) SumOfFolder(ctx context.Context, from config.Source) (string, error) {
	dir, _ := chartFolderAt(from)
	whole, err := r.readFolder(ctx, dir, from)
	if err != nil {
		return "", err
	}
	fetched, err := source.Verify(config.Source{}, whole.files)
	return fetched.Digest.SHA256, err
}

func (r Reader) readFolder(ctx context.Context, dir string, from config.Source) (wholeChart, error) {
	return readWholeChart(dir, from, func(dependency config.Source) (source.File, error) { return r.Loader.FetchDependency(ctx, dependency) }, 0)
}
