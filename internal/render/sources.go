package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

// Sources is all of a release that can be read without a cluster. One without a chart must be rendered only once.
type Sources struct {
	release   config.Release
	manifests Loaded
	chart     *chart.Source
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
	return s.chart.Metadata.Name
}

// Place gives the release the names and the namespace that were not known when its sources were read. It must precede Render.
func (s *Sources) Place(name, releaseName, namespace string) {
	s.release.Name, s.release.ReleaseName, s.release.Namespace = name, releaseName, namespace
	if s.chart != nil {
		s.chart.Release = s.release
	}
}

// ValuesFrom returns the objects from which the chart takes values.
func (s *Sources) ValuesFrom() []object.Ref { return s.chart.ValuesFrom() }

// Identity changes whenever the chart, the values of this machine or the overrides do. Unlike the objects, it needs no cluster.
func (s *Sources) Identity() string {
	return object.DigestOf(s.chart.Identity(), s.release.Overrides())
}

// Regenerates returns the entries of --regenerate.
func (s *Sources) Regenerates() []string { return s.chart.Regenerates() }

// Values returns the chart's values from this machine.
func (s *Sources) Values() map[string]any { return s.chart.Values() }

func (l *Loaded) addSource(ctx context.Context, fetched source.Fetched, release config.Release, sealed string) error {
	var all Decoded
	errs := make([]error, len(fetched.Files))
	for i, file := range fetched.Files {
		file, secrets, err := decrypt(ctx, file)
		if err != nil {
			return err
		}
		var decoded Decoded
		if decoded, errs[i] = decodeFile(ctx, file, l.aliases, sealed); errors.Is(errs[i], config.ErrAliases) {
			return errs[i]
		}
		if fetched.Entry != nil {
			moveToStage(decoded.Documents, fetched.Entry.Files[i].Stage)
		}
		// Whoever has no key must not get past a file by way of an earlier revision.
		decoded.Volatile = decoded.Volatile || len(secrets) > 0
		l.Secrets.Values = append(l.Secrets.Values, object.PublicTexts(decoded.Documents).Without(secrets)...)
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
