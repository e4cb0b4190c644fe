package render

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Sources is all of a release that can be read without a cluster. One without a chart must be rendered only once.
type Sources struct {
	release   config.Release
	manifests Loaded
	chart     *chartSource
}

// Reader reads the sources of releases.
type Reader struct {
	Loader *source.Loader
	// Values are for the release's chart.
	Values ValueFlags
	// Redactor learns the secrets among a chart's values.
	Redactor *object.Redactor
}

// Read reads a release's sources. The release's namespace must be set.
// Every error but source.ErrUnavailable is bad input.
func (r Reader) Read(ctx context.Context, release config.Release) (*Sources, error) {
	s := &Sources{release: release, manifests: Loaded{aliases: &config.AliasBudget{}}}
	var errs []error
	var others []string
	for _, from := range release.Sources {
		fetched, chartFiles, err := r.fetch(ctx, from, s.manifests.aliases)
		switch {
		case err != nil:
		case chartFiles != nil:
			err = r.addChart(ctx, s, from, chartFiles, fetched.Digest)
		case from.HasChartKeys():
			err = fmt.Errorf("%s is not a chart, so it takes no repository, version or values", source.Where(from))
		default:
			err, others = s.manifests.addSource(fetched, release), append(others, fetched.Digest.SHA256)
		}
		errs = append(errs, err)
	}
	if err := source.JoinErrors(errs); err != nil {
		return nil, err
	}
	if s.chart != nil {
		s.chart.digest = digestOf(s.chart.files, others)
	} else if r.Values.Given() {
		return nil, errors.New("--values and --set are for a chart, and none of the sources is one")
	}
	return s, nil
}

// fetch builds a kustomization before it checks the pin, which is the sum of what was built.
func (r Reader) fetch(
	ctx context.Context, from config.Source, aliases *config.AliasBudget,
) (fetched source.Fetched, chartFiles []source.File, err error) {
	var files []source.File
	if dir, found := kustomizationAt(from.Ref); found && from.Repo == "" {
		files, err = kustomize(filesys.MakeFsOnDisk(), dir, dir, aliases)
	} else if dir, found := chartFolderAt(from); found {
		chartFiles, err = filesInChartFolder(dir)
		files = chartFiles
	} else {
		if fetched, err = r.Loader.Fetch(ctx, from); err == nil && len(fetched.Files) == 1 {
			chartFiles, err = filesInChartArchive(fetched.Files[0])
		}
		return fetched, chartFiles, err
	}
	if err == nil {
		fetched, err = source.Verify(from, files)
	}
	return fetched, chartFiles, err
}

func (r Reader) addChart(ctx context.Context, s *Sources, from config.Source, files []source.File, digest source.Digest) error {
	if s.chart != nil {
		return fmt.Errorf("%s is a second chart; give it a release of its own", source.Where(from))
	}
	chart, err := newChartSource(files, from)
	if err != nil {
		return fmt.Errorf("%s: %w", digest.Source, err)
	}
	chart.release, chart.redactor = s.release, r.Redactor
	chart.given, err = readValues(from, r.Values, func(ref string) (source.File, error) { return r.Loader.ReadFile(ctx, ref) })
	if source.IsRange(from) {
		s.manifests.Notices = append(s.manifests.Notices, rangeNotice(chart))
		from.Version = chart.metadata.Version
		digest.Source = source.Name(source.ChartAddress(from))
	}
	s.chart, s.manifests.Digests = chart, append(s.manifests.Digests, digest)
	return err
}

func rangeNotice(chart *chartSource) string {
	if chart.from.Version == "" {
		return fmt.Sprintf("the latest version of chart %s is %s", chart.metadata.Name, chart.metadata.Version)
	}
	return fmt.Sprintf("the newest version of chart %s in %s is %s", chart.metadata.Name, chart.from.Version, chart.metadata.Version)
}

// Digests returns the checksum of each source.
func (s *Sources) Digests() []source.Digest { return s.manifests.Digests }

// Notices returns what may surprise in the sources. Render has its own.
func (s *Sources) Notices() []string { return s.manifests.Notices }

// ChartName returns the name of the release's chart, or "" if it has none.
func (s *Sources) ChartName() string {
	if s.chart == nil {
		return ""
	}
	return s.chart.metadata.Name
}

// Rename gives a name to a release that has none yet.
func (s *Sources) Rename(name string) { s.release.Name, s.chart.release.Name = name, name }

// ValuesFrom returns the objects from which the chart takes values.
func (s *Sources) ValuesFrom() (refs []object.Ref) {
	for _, from := range s.chart.from.ValuesFrom {
		refs = append(refs, s.chart.refOf(from))
	}
	return refs
}

// Identity changes whenever the chart, the values of this machine or the overrides do. Unlike the objects, it needs no cluster.
func (s *Sources) Identity() string {
	given := s.chart.given
	return digestOf(s.chart.digest, given.files, given.inline, given.flags, s.ValuesFrom(), s.release.Overrides())
}

// Values returns the chart's values from this machine.
func (s *Sources) Values() map[string]any {
	values, _ := s.chart.given.merged(nil) // Read has reported any error.
	return values
}

func (l *Loaded) addSource(fetched source.Fetched, release config.Release) error {
	var all Decoded
	errs := make([]error, len(fetched.Files))
	for i, file := range fetched.Files {
		var decoded Decoded
		if decoded, errs[i] = decodeFile(file, l.aliases); errors.Is(errs[i], config.ErrAliases) {
			return errs[i]
		}
		if fetched.Entry != nil {
			moveToStage(decoded.Documents, fetched.Entry.Files[i].Stage)
		}
		all.add(decoded)
	}
	if err := object.JoinErrors(errs); err != nil {
		return err
	}
	if len(all.Documents) == 0 {
		return fmt.Errorf("%s: holds no objects; check the path, or the command that produced it", fetched.Digest.Source)
	}
	first := len(l.Documents)
	l.add(all)
	l.Digests = append(l.Digests, fetched.Digest)
	if fetched.Entry != nil {
		l.addEntry(fetched, l.Documents[first:], release.DisableWebhooks)
	}
	return nil
}
