// Package load turns flags and config files into requests: it ranks the settings, reads the sources,
// and finds out where an installed release lives.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// Loader reads the releases that one command line describes.
type Loader struct {
	Flags
	Stdin  io.Reader
	Report func(apply.Event)
	// Connect is nil for a command that uses no cluster. It must return the same installer each time.
	Connect func() (*rollout.Installer, error)
	// ContextNamespace is the kubeconfig's. A new release from -f gets it, unless another is given.
	ContextNamespace string
	// Program changes with the build, since another may decode the same input differently.
	Program string
	// Partial is for a command that only shows its plan, and so can do without what the user may not read.
	Partial bool

	// clusterID is "" until a config has asked for it.
	clusterID string
}

// BadInput is an error that no retry will cure.
type BadInput struct{ error }

func (b BadInput) Unwrap() error { return b.error }

func badInput(format string, args ...any) error { return BadInput{fmt.Errorf(format, args...)} }

// SourceError marks an error from reading a source as bad input, unless a retry may help.
func SourceError(err error) error {
	if err == nil || errors.Is(err, source.ErrUnavailable) {
		return err
	}
	return BadInput{err}
}

// WithDownloadTimeout bounds the reading of sources. Zero means the default.
func WithDownloadTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	timeout = cmp.Or(timeout, cluster.DefaultTimeout)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no complete answer within %s", timeout))
}

// Releases reads every release, in the order of their dependencies. With a cluster, a chart is not yet rendered.
func (l *Loader) Releases(ctx context.Context) ([]rollout.ApplyRequest, error) {
	return l.releases(ctx, nil)
}

// Recalling is Releases, except that a release whose input is unchanged is its stored revision.
func (l *Loader) Recalling(ctx context.Context) ([]rollout.ApplyRequest, error) {
	return l.releases(ctx, &recall{})
}

// releases decodes all input before it waits for the cluster, so that bad input is reported without one.
func (l *Loader) releases(ctx context.Context, recall *recall) (requests []rollout.ApplyRequest, err error) {
	selected, err := l.selection(ctx)
	if err != nil {
		return nil, err
	}
	l.shareReads(selected.Releases)
	var drafts []draft
	for _, release := range selected.Releases {
		d, err := l.read(ctx, selected.Installation, release, l.Chart.Values, recall)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	for _, d := range drafts {
		request, err := l.finish(ctx, d)
		if err != nil {
			return nil, err
		}
		request.Siblings.Load = l.siblingLoader(selected)
		requests = append(requests, request)
	}
	return requests, rollout.Collisions(requests)
}

// shareReads leaves a failure to connect to the command, which reports it after any fault in the input.
func (l *Loader) shareReads(releases []config.Release) {
	if l.Connect == nil || len(releases) < 2 {
		return
	}
	var names []string
	for _, release := range releases {
		names = append(names, release.Name)
	}
	if installer, err := l.Connect(); err == nil {
		installer.Reads.Cover(names)
	}
}

// Named returns requests without objects, for commands that work on what is installed. They are for the config's releases,
// or else there is one, with the name that was given or none.
func (l *Loader) Named(ctx context.Context) (requests []rollout.ApplyRequest, err error) {
	selected := selection{Installation: &config.Installation{Releases: []config.Release{{Name: l.Name}}}}
	if len(l.Configs) > 0 {
		selected, err = l.selection(ctx)
	} else if l.Name != "" {
		err = checkName(l.Name)
	}
	if err != nil {
		return nil, err
	}
	for _, release := range selected.Releases {
		request, err := l.request(selected.Installation, release)
		if err != nil {
			return nil, err
		}
		request.Partial = l.Partial
		requests = append(requests, request)
	}
	return requests, nil
}

// catalogue reads an entry of the catalogue, which has no release behind it.
func (l *Loader) catalogue(ctx context.Context, entry string) (rollout.ApplyRequest, error) {
	release := config.Release{Name: "repair", Namespace: "default", Sources: []config.Source{{Ref: entry}}}
	return l.one(ctx, &config.Installation{}, release, chart.ValueFlags{})
}

// namedChart reads the chart that another tool's object names, for a repair.
func (l *Loader) namedChart(ctx context.Context, release config.Release) (rollout.ApplyRequest, error) {
	release.Name, release.ReleaseName = "repair", release.Name
	return l.one(ctx, &config.Installation{}, release, chart.ValueFlags{})
}

// Downloads returns how a repair gets the sources that are not in the cluster.
func (l *Loader) Downloads() doctor.Downloads {
	return doctor.Downloads{Catalogue: l.catalogue, Chart: l.namedChart}
}

func (l *Loader) one(ctx context.Context, installation *config.Installation, release config.Release, values chart.ValueFlags) (rollout.ApplyRequest, error) {
	d, err := l.read(ctx, installation, release, values, nil)
	if err != nil {
		return d.request, err
	}
	return l.finish(ctx, d)
}

// siblingLoader returns a function that loads the releases which --name leaves out, or nil if it leaves out none.
func (l *Loader) siblingLoader(selected selection) func(context.Context, gather.Reader) ([]record.Release, error) {
	if !l.HasConfig() || l.Name == "" {
		return nil
	}
	// These flags are about the one release.
	others := *l
	others.ReleaseName, others.Namespace, others.Upgrade = "", "", nil
	return func(ctx context.Context, reader gather.Reader) (releases []record.Release, err error) {
		for _, release := range selected.others {
			request, err := others.one(ctx, selected.Installation, release, chart.ValueFlags{})
			if err == nil {
				request.Request, err = reader.Rendered(ctx, request.Request, request.Options.Adopt)
			}
			if err != nil {
				return nil, fmt.Errorf("release %s: %w", release.Name, err)
			}
			releases = append(releases, request.Release)
		}
		return releases, nil
	}
}

func (l *Loader) notice(texts ...string) {
	for _, text := range texts {
		l.Report(apply.Event{Kind: apply.Notice, Text: text})
	}
}
