package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// The limits cover a chart with all its subcharts, unpacked.
const (
	maxChartBytes = 100 << 20
	maxChartFiles = 10_000
	// maxChartDepth bounds archives within archives.
	maxChartDepth = 8
)

const chartFile = "Chart.yaml"

var errChartTooLarge = fmt.Errorf("the chart is larger than %d MiB once it is unpacked; leave out files with .helmignore", maxChartBytes>>20)

// chartFolderAt returns the folder to load, if a source names a chart's folder or its Chart.yaml.
func chartFolderAt(from config.Source) (dir string, found bool) {
	dir = from.Ref
	if filepath.Base(dir) == chartFile {
		dir = filepath.Dir(dir)
	}
	return dir, from.Repo == "" && source.IsLocal(from.Ref) && exists(filepath.Join(dir, chartFile))
}

// filesInChartFolder honours .helmignore. Names are relative to the folder.
func filesInChartFolder(dir string) ([]source.File, error) {
	// A mistake may be in a file that is ignored, so it counts only if Helm fails too.
	mistake := new(chartSize).add(filesThatHelmParses(dir, "", 0), 0)
	if errors.Is(mistake, config.ErrAliases) || errors.Is(mistake, config.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w", dir, mistake)
	}
	chart, err := loader.LoadDir(dir)
	// Helm has the same limit, but its error has no type and names no cure.
	if err != nil && strings.Contains(err.Error(), "exceeds maximum decompressed size") {
		return nil, fmt.Errorf("%s: %w", dir, errChartTooLarge)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, cmp.Or(mistake, withoutValues(err, nil)))
	}
	var files []source.File
	for _, file := range chart.Raw {
		// These change while the chart does not: Git's own files, and the folders of a mounted volume.
		if !strings.HasPrefix(file.Name, ".git/") && !strings.HasPrefix(file.Name, "..") {
			files = append(files, source.File{Name: file.Name, Content: file.Data})
		}
	}
	return files, nil
}

// filesInChartArchive returns nil for a file that is anything else.
func filesInChartArchive(file source.File) ([]source.File, error) {
	file, err := gunzip(file)
	if err != nil || !isTar(file.Content) {
		return nil, err
	}
	sizes, err := entrySizes(file.Content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	names := slices.Sorted(maps.Keys(sizes))
	top := topFolder(names)
	isBuiltByKustomize := func(name string) bool { return path.Dir(name) == top && isKustomization(name) }
	if _, isChart := sizes[path.Join(top, chartFile)]; !isChart || slices.ContainsFunc(names, isBuiltByKustomize) {
		return nil, nil
	}
	var total int64
	for _, size := range sizes {
		if total += size; total > maxChartBytes {
			return nil, fmt.Errorf("%s: %w", file.Name, errChartTooLarge)
		}
	}
	entries, err := untar(file.Content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	var files []source.File
	for _, name := range names {
		content := bytes.TrimPrefix(entries[name], []byte("\uFEFF"))
		files = append(files, source.File{Name: strings.TrimPrefix(name, top+"/"), Content: content})
	}
	return files, nil
}

// chartSize adds up a chart and the archives within it, each of which Helm's loader would give a budget of its own.
type chartSize struct {
	bytes, files int
	aliases      config.AliasBudget
}

func (s *chartSize) add(files []source.File, depth int) error {
	for _, file := range files {
		if err := checkChartYAML(file, &s.aliases); err != nil {
			return err
		}
		switch s.bytes, s.files = s.bytes+len(file.Content), s.files+1; {
		case s.bytes > maxChartBytes:
			return errChartTooLarge
		case s.files > maxChartFiles:
			return fmt.Errorf("the chart has more than %d files; leave some out with .helmignore", maxChartFiles)
		case path.Ext(file.Name) != ".tgz" || path.Base(path.Dir(file.Name)) != "charts":
			continue
		case depth == maxChartDepth:
			return fmt.Errorf("%s: subcharts are packed more than %d deep; unpack some", file.Name, maxChartDepth)
		}
		inner, err := filesInChartArchive(file)
		if err == nil && inner == nil {
			err = fmt.Errorf("%s: this is not a packed chart; run helm dependency build", file.Name)
		}
		if err != nil {
			return err
		}
		if err := s.add(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// linksOutOf tells of the files of a chart's folder that lie outside it. Helm follows links, so a template could show any file of this machine.
func linksOutOf(dir string, files []source.File) (notices []string) {
	resolve := func(name string) string {
		absolute, _ := filepath.Abs(filepath.Join(dir, name))
		resolved, _ := filepath.EvalSymlinks(absolute) // Helm has just read it.
		return resolved
	}
	root := resolve(".")
	for _, file := range files {
		// Of a linked folder, one line tells.
		for end := 1; end <= len(file.Name); end++ {
			if end < len(file.Name) && file.Name[end] != '/' {
				continue
			}
			target := resolve(file.Name[:end])
			if inside, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(inside) {
				notices = append(notices, fmt.Sprintf("%s is a link to %s, outside the chart, and is read as a part of it", filepath.Join(dir, file.Name[:end]), target))
				break
			}
		}
	}
	return object.Unique(notices)
}

// MayBeChart reports whether a source is a chart's folder, or is not known to be anything else before it is read.
func MayBeChart(from config.Source) bool {
	_, isFolder := chartFolderAt(from)
	return isFolder || from.HasChartKeys() || strings.HasSuffix(source.Name(from.Ref), ".tgz") || strings.HasPrefix(from.Ref, "oci://")
}
