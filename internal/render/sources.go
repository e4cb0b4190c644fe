package render

import (
	"context"
	"errors"
	"fmt"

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

// Place gives the release the names and the namespace that were not known when its sources were read. It must precede Render.
func (s *Sources) Place(name, releaseName, namespace string) {
	s.release.Name, s.release.ReleaseName, s.release.Namespace = name, releaseName, namespace
	if s.chart != nil {
		s.chart.release = s.release
	}
}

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
