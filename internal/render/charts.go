package render

import (
	"context"
	"fmt"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

func newChart(files []source.File, from config.Source) (*chart.Source, error) {
	if err := new(chartSize).add(files, 0); err != nil {
		return nil, err
	}
	c, err := chart.New(files, from, func(file string, text []byte) ([]object.Document, []string, error) {
		decoded, err := Decode(file, text)
		return decoded.Documents, decoded.Notices, err
	})
	if err != nil {
		return nil, withoutValues(err, nil)
	}
	return c, nil
}

func (r Reader) addChart(ctx context.Context, s *Sources, from config.Source, files []source.File, digest source.Digest) (err error) {
	if s.chart != nil {
		return fmt.Errorf("%s is a second chart; give it a release of its own", source.Where(from))
	}
	if remote := source.RemoteValues(from); remote != "" && from.Pin() != "" {
		return fmt.Errorf("%s: %s", source.Where(from), remote)
	}
	if s.chart, err = newChart(files, from); err != nil {
		return fmt.Errorf("%s: %w", digest.Source, err)
	}
	s.chart.Release, s.chart.Untrusted = s.release, r.Untrusted
	if source.IsRange(from) {
		s.manifests.Notices = append(s.manifests.Notices, rangeNotice(s.chart))
		from.Version = s.chart.Metadata.Version
		digest.Source = source.Name(source.ChartAddress(from))
	}
	s.manifests.Digests = append(s.manifests.Digests, digest)
	return s.chart.ReadValues(r.Values, func(ref string) (source.File, []string, error) {
		file, err := r.Loader.ReadFile(ctx, ref)
		if err != nil {
			return file, nil, err
		}
		return decrypt(ctx, file)
	})
}

func rangeNotice(c *chart.Source) string {
	if c.From.Version == "" {
		return fmt.Sprintf("the latest version of chart %s is %s", c.Metadata.Name, c.Metadata.Version)
	}
	return fmt.Sprintf("the newest version of chart %s in %s is %s", c.Metadata.Name, c.From.Version, c.Metadata.Version)
}

// ChartOf returns a chart without values, from its files.
func ChartOf(files []source.File, release config.Release) (*chart.Source, error) {
	c, err := newChart(files, config.Source{})
	if err == nil {
		c.Release, c.Untrusted = release, true
	}
	return c, err
}

// DownloadChart returns the files of a remote chart.
func DownloadChart(ctx context.Context, loader *source.Loader, from config.Source) ([]source.File, error) {
	fetched := Reader{Loader: loader}.fetch(ctx, from)
	if fetched.err == nil && fetched.chartFiles == nil {
		return nil, fmt.Errorf("%s is not a chart", source.Where(from))
	}
	return fetched.chartFiles, fetched.err
}
