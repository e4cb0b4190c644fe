package render

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Reader reads the sources of releases.
type Reader struct {
	Loader *source.Loader
	// Values are for the release's chart.
	Values chart.ValueFlags
	// Untrusted has a chart tried in a sandbox before it runs in this process. That takes the time of a rendering.
	Untrusted bool
}

// Input is a release's sources as bytes.
type Input struct {
	reader  Reader
	release config.Release
	aliases *config.AliasBudget
	sources []fetchedSource
}

type fetchedSource struct {
	source.Fetched
	from config.Source
	// chartFiles is nil unless the source is a chart.
	chartFiles []source.File
	notices    []string
	err        error
}

// Read is Fetch and Decode.
func (r Reader) Read(ctx context.Context, release config.Release) (*Sources, error) {
	return r.Fetch(ctx, release).Decode(ctx)
}

// Fetch reads the bytes of a release. It leaves its errors to Decode, which reports all at once.
func (r Reader) Fetch(ctx context.Context, release config.Release) Input {
	in := Input{reader: r, release: release, aliases: &config.AliasBudget{}}
	for _, from := range release.Sources {
		in.sources = append(in.sources, r.fetch(ctx, from))
	}
	return in
}

// fetch builds a kustomization before it checks the pin, which is the sum of what was built.
func (r Reader) fetch(ctx context.Context, from config.Source) (s fetchedSource) {
	var files []source.File
	s.from = from
	if dir, found := kustomizationAt(from.Ref); found && from.Repo == "" {
		files, s.err = build{Name: dir, Dir: dir, Sealed: r.sealOfFolder()}.files(ctx)
	} else if dir, found := chartFolderAt(from); found {
		whole, err := r.readFolder(ctx, dir, from)
		files, s.chartFiles, s.notices, s.err = whole.files, whole.files, whole.notices, err
	} else {
		if s.Fetched, s.err = r.Loader.Fetch(ctx, from); s.err == nil && len(s.Files) == 1 {
			s.chartFiles, s.err = filesInChartArchive(s.Files[0])
		}
		return s
	}
	if s.err == nil {
		s.Fetched, s.err = source.Verify(from, files)
	}
	return s
}

// sealOfFolder says why a kustomization's folder may fetch nothing, or returns "". Its pin is that of what was built, and so covers all.
func (r Reader) sealOfFolder() string {
	if r.Loader.Mirror != "" {
		return "the mirror does not have that"
	}
	return ""
}

// sealOfArchive is sealOfFolder for a kustomization in an archive, whose pin is that of the archive alone.
func (r Reader) sealOfArchive(from config.Source) string {
	if from.Pin() != "" {
		return "the archive's pin does not cover that"
	}
	return r.sealOfFolder()
}

// Digests returns the checksum of each source that could be read.
func (in Input) Digests() (digests []source.Digest) {
	for _, s := range in.sources {
		if s.err == nil {
			digests = append(digests, s.Digest)
		}
	}
	return digests
}

// Digest identifies all that the release's objects follow from, given the program that decodes them, unless they are Volatile.
// It is "" after an error, and for a chart, whose objects depend on the cluster.
func (in Input) Digest(program string) string {
	for _, s := range in.sources {
		if s.err != nil || s.chartFiles != nil || s.from.HasChartKeys() || in.reader.Values.Given() {
			return ""
		}
	}
	return object.DigestOf(program, in.release.Overrides(), in.Digests())
}

// Decode parses the sources. Every error but source.ErrUnavailable is bad input.
func (in Input) Decode(ctx context.Context) (*Sources, error) {
	if err := in.checkCount(); err != nil {
		return nil, err
	}
	s := &Sources{release: in.release, manifests: Loaded{aliases: in.aliases}}
	var errs []error
	var others []string
	for _, fetched := range in.sources {
		err := fetched.err
		s.manifests.Notices = append(s.manifests.Notices, fetched.notices...)
		switch {
		case err != nil:
		case fetched.chartFiles != nil:
			err = in.reader.addChart(ctx, s, fetched.from, fetched.chartFiles, fetched.Digest)
		case fetched.from.HasChartKeys():
			err = fmt.Errorf("%s is not a chart, so it takes no repository, version or values", source.Where(fetched.from))
		default:
			err = in.withValuesHint(s.manifests.addSource(ctx, fetched.Fetched, in.release, in.reader.sealOfArchive(fetched.from)), fetched)
			others = append(others, fetched.Digest.SHA256)
		}
		errs = append(errs, err)
	}
	if err := source.JoinErrors(errs); err != nil {
		return nil, err
	}
	switch {
	case s.chart != nil:
		s.chart.SetSiblings(others)
	case in.reader.Values.Given():
		return nil, errors.New("--values, --set and --regenerate are for a chart, and none of the sources is one")
	case in.release.ReleaseName != "":
		return nil, errors.New("--release-name and releaseName are for a chart, and none of the sources is one")
	}
	return s, nil
}

// withValuesHint is for someone who is used to Helm, where -f gives values.
func (in Input) withValuesHint(err error, s fetchedSource) error {
	hasChart := slices.ContainsFunc(in.sources, func(other fetchedSource) bool { return other.chartFiles != nil })
	if errors.Is(err, errNoKind) && len(s.Files) == 1 && (hasChart || strings.Contains(filepath.Base(s.from.Ref), "values")) {
		return fmt.Errorf("%w\nif %s holds a chart's values, give it with --values, or in the config under valuesFiles", err, source.Name(s.from.Ref))
	}
	return err
}

// checkCount looks at the documents of plain YAML files without parsing any, since 50,000 parsed ones fill much memory.
func (in Input) checkCount() error {
	count := 0
	for _, s := range in.sources {
		for n := 0; s.chartFiles == nil && n < len(s.Files); n++ {
			if count += len(splitYAML("", s.Files[n].Content)); count > maxDocuments {
				return tooManyObjects(s.Digest.Source)
			}
		}
	}
	return nil
}
