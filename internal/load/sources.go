package load

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// draft is a release whose sources are read, and that may not know its name or namespace yet.
type draft struct {
	request rollout.ApplyRequest
	input   render.Input
	// sources is nil for a release that was recalled.
	sources *render.Sources
}

func (l *Loader) read(
	ctx context.Context, installation *config.Installation, release config.Release, values chart.ValueFlags, recall *recall,
) (d draft, err error) {
	if d.request, err = l.request(installation, release); err != nil {
		return d, err
	}
	fetching, cancel := WithDownloadTimeout(ctx, d.request.Timeout)
	defer cancel()
	release.Namespace, release.ReleaseName = d.request.Release.Namespace, d.request.Release.ReleaseName
	release.HighAvailability = cmp.Or(l.HighAvailability, release.HighAvailability)
	d.request.Partial, d.request.PullSecrets = l.Partial, pullSecretsOf(release, d.request.StateNamespace)
	d.input = render.Reader{Loader: l.sourceLoader(installation), Values: values, Untrusted: true}.Fetch(fetching, release)
	d.request.Release.InputDigest = d.input.Digest(l.Program)
	if recalled, found := recall.find(ctx, l, d.request); found {
		l.reportDigests(release.Name, d.input.Digests())
		d.request.Release = recalled
		return d, nil
	}
	if d.sources, err = d.input.Decode(fetching); err != nil {
		return d, SourceError(err)
	}
	l.reportDigests(release.Name, d.sources.Digests())
	l.notice(d.sources.Notices()...)
	return d, nil
}

// finish puts a draft in its place, and renders all of it that needs no cluster.
func (l *Loader) finish(ctx context.Context, d draft) (rollout.ApplyRequest, error) {
	if d.sources == nil {
		d.request.Decode = func(request gather.Request) (_ gather.Request, err error) {
			// Only a chart would read anything more.
			ctx := context.WithoutCancel(ctx)
			if d.sources, err = d.input.Decode(ctx); err != nil {
				return request, SourceError(err)
			}
			return l.render(ctx, request, d.sources)
		}
		return d.request, nil
	}
	release := &d.request.Release
	if release.Name == "" && l.Connect != nil {
		var err error
		if release.Name, err = l.guessName(ctx, d); err != nil {
			return d.request, err
		}
	}
	bound, err := l.binding(ctx, d)
	if err != nil {
		return d.request, err
	}
	d.request.NamespaceIsDefault = release.Namespace == "" && bound.Namespace == ""
	release.Namespace = cmp.Or(release.Namespace, bound.Namespace, l.defaultNamespace())
	if d.sources.ChartName() != "" {
		release.ReleaseName = cmp.Or(release.ReleaseName, bound.ReleaseName)
	}
	d.request.Request, err = l.render(ctx, d.request.Request, d.sources)
	return d.request, err
}

func (l *Loader) defaultNamespace() string {
	if l.HasConfig() || l.ContextNamespace == "" {
		return "default"
	}
	return l.ContextNamespace
}

// binding asks the cluster only for what the flags and the file leave open.
func (l *Loader) binding(ctx context.Context, d draft) (record.Binding, error) {
	release := d.request.Release
	if l.Connect == nil || (release.Namespace != "" && (release.ReleaseName != "" || d.sources.ChartName() == "")) {
		return record.Binding{}, nil
	}
	installer, err := l.Connect()
	if err != nil {
		return record.Binding{}, nil //nolint:nilerr // The command reports that, once it has found no fault in the input.
	}
	bound, err := installer.Reader().Binding(ctx, d.request.Request)
	if err != nil {
		return bound, unplaced{err}
	}
	return bound, nil
}

// unplaced means that the cluster has not said where a release lives. Like a source that is away, that may pass.
type unplaced struct{ error }

func (u unplaced) Unwrap() []error { return []error{u.error, source.ErrUnavailable} }

// guessName is for a command that takes -f without --name.
func (l *Loader) guessName(ctx context.Context, d draft) (string, error) {
	if name := d.sources.ChartName(); name != "" {
		// The objects follow from the name, so they cannot tell it.
		l.notice("the release is taken to be named " + name + ", after its chart; give another name with --name")
		return name, nil
	}
	// Rendering changes the sources, and they are needed again once the namespace is known.
	sources, err := d.input.Decode(ctx)
	if err != nil {
		return "", SourceError(err)
	}
	d.request.Release.Namespace = cmp.Or(d.request.Release.Namespace, l.defaultNamespace())
	sources.Place("", "", d.request.Release.Namespace)
	loaded, err := sources.Render(ctx, chart.Cluster{})
	if err != nil {
		return "", BadInput{err}
	}
	installer, err := l.Connect()
	if err != nil {
		return "", err
	}
	return doctor.NameForRepair(ctx, installer, d.request.With(loaded))
}

func (l *Loader) render(ctx context.Context, request gather.Request, sources *render.Sources) (gather.Request, error) {
	sources.Place(request.Release.Name, request.Release.ReleaseName, request.Release.Namespace)
	if sources.ChartName() != "" && l.Connect != nil {
		request.Chart = sources
		return request, nil
	}
	offline := l.Chart.Offline
	offline.Now = time.Now()
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	loaded, err := sources.Render(ctx, offline)
	if err != nil {
		return request, BadInput{err}
	}
	l.notice(loaded.Notices...)
	digest := request.Release.InputDigest
	// A revision keeps no warning about its input, so input that brings one is decoded every time.
	warns := len(sources.Notices())+len(loaded.Notices)+len(loaded.Repeats) > 0
	if request = request.With(loaded); !warns && !loaded.Volatile {
		request.Release.InputDigest = digest
	}
	return request, nil
}

func (l *Loader) reportDigests(release string, digests []source.Digest) {
	for _, digest := range digests {
		l.Report(apply.Event{Kind: apply.Done, Release: release, Action: "read", Subject: digest.Source, Text: "sha256: " + digest.SHA256})
	}
}

func (l *Loader) sourceLoader(installation *config.Installation) *source.Loader {
	loader := &source.Loader{Stdin: l.Stdin, Mirror: cmp.Or(l.Mirror, installation.Mirror)}
	if cache, err := os.UserCacheDir(); err == nil {
		loader.CacheDir = filepath.Join(cache, "staged-installer", "sources")
	}
	if l.Connect != nil {
		loader.Secrets = l.secretReader(l.stateNamespace(installation))
	}
	return loader
}

// Origins is for a command that prepares sources. The file's own mirror most likely lacks them yet, so it is not read.
func (l *Loader) Origins() *source.Loader { return l.sourceLoader(&config.Installation{}) }
