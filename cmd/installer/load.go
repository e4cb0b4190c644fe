package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/viper"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// load reads every release that the flags describe, in the order of their dependencies.
// A chart is not yet rendered.
func (a *app) load(ctx context.Context) ([]rollout.Request, error) {
	installation, err := a.installation()
	if err == nil && !a.input.offline {
		err = a.checkCluster(ctx, installation)
	}
	if err != nil {
		return nil, err
	}
	var requests []rollout.Request
	for _, release := range installation.Releases {
		settings := a.settingsFor(installation, release)
		request := a.requestFor(settings)
		if request.Options.Force && request.Options.Strategy != plan.Replacing {
			return nil, badInput("--force only has a meaning with --strategy replace")
		}
		if err := a.loadRelease(ctx, settings, release, a.input.chart.values, &request); err != nil {
			return nil, err
		}
		request.Siblings.Load = a.loadSiblings
		requests = append(requests, request)
	}
	return requests, rollout.Collisions(requests)
}

// loadRelease reads a release's sources into its request.
func (a *app) loadRelease(
	ctx context.Context, settings *viper.Viper, release config.Release, values render.ValueFlags, request *rollout.Request,
) error {
	if err := setCheckOptions(&request.Options, settings); err != nil {
		return err
	}
	ctx, cancel := withDownloadTimeout(ctx, *request)
	defer cancel()
	release.Namespace = cmp.Or(settings.GetString("namespace"), "default")
	if settings.IsSet("high-availability") {
		release.HighAvailability = new(settings.GetBool("high-availability"))
	}
	request.Release = plan.Release{Name: release.Name, Namespace: release.Namespace, DependsOn: release.DependsOn}
	request.PullSecrets = pullSecretsOf(release, request.Options.StateNamespace)
	input := render.Reader{Loader: a.loader(settings), Values: values, Redactor: a.redactor}.Fetch(ctx, release)
	request.Release.InputDigest = input.Digest(buildIdentity())
	if recalled, found := a.recall.find(*request); found {
		a.reportDigests(release.Name, input.Digests())
		request.Release, request.Decode = recalled, func(request rollout.Request) (rollout.Request, error) {
			// Only a chart would read anything more.
			err := a.decode(context.WithoutCancel(ctx), input, &request)
			return request, err
		}
		return nil
	}
	return a.decode(ctx, input, request)
}

func (a *app) decode(ctx context.Context, input render.Input, request *rollout.Request) error {
	sources, err := input.Decode(ctx)
	if err != nil {
		return sourceError(err)
	}
	if request.Decode == nil {
		a.reportDigests(request.Release.Name, sources.Digests())
	}
	a.notice(sources.Notices()...)
	if sources.ChartName() != "" {
		request.Chart = sources
		return nil
	}
	return a.renderOffline(ctx, sources, request)
}

func (a *app) reportDigests(release string, digests []source.Digest) {
	for _, digest := range digests {
		a.report(apply.Event{Kind: apply.Done, Release: release, Action: "read", Subject: digest.Source, Text: "sha256: " + digest.SHA256})
	}
}

func (a *app) renderOffline(ctx context.Context, sources *render.Sources, request *rollout.Request) error {
	loaded, err := sources.Render(ctx, a.input.chart.withoutCluster())
	if err != nil {
		return exitError{exitBadInput, err}
	}
	a.notice(loaded.Notices...)
	digest := request.Release.InputDigest
	// A revision keeps no warning about its input, so input that brings one is decoded every time.
	warns := len(sources.Notices())+len(loaded.Notices)+len(loaded.Repeats) > 0
	if *request = request.With(loaded); !warns && !loaded.Volatile {
		request.Release.InputDigest = digest
	}
	return nil
}

// loadOffline is load for a command that has no cluster.
func (a *app) loadOffline(ctx context.Context) ([]rollout.Request, error) {
	a.input.offline = true
	requests, err := a.load(ctx)
	for n, request := range requests {
		if err == nil && request.Chart != nil {
			err = a.renderOffline(ctx, request.Chart, &requests[n])
		}
	}
	if err != nil {
		return nil, err
	}
	return requests, rollout.Collisions(requests)
}

func withDownloadTimeout(ctx context.Context, request rollout.Request) (context.Context, context.CancelFunc) {
	timeout := cmp.Or(request.Timeout, rollout.DefaultTimeout)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no complete answer within %s", timeout))
}

func sourceError(err error) error {
	if errors.Is(err, source.ErrUnavailable) {
		return err
	}
	return exitError{exitBadInput, err}
}

// prepare loads releases that must have names, and connects to their cluster.
// If it recalls, a release whose input is unchanged is its stored revision.
func (a *app) prepare(ctx context.Context, recalls bool) (*rollout.Installer, []rollout.Request, error) {
	if err := a.checkInputFlags(true); err != nil {
		return nil, nil, err
	}
	installer, unconnected := a.connect()
	if unconnected == nil {
		if installer.Reads = cluster.NewReads(); recalls {
			a.recall = &recall{start: func(request rollout.Request) <-chan plan.Release { return installer.Recall(ctx, request) }}
		}
	}
	requests, err := a.load(ctx)
	if a.recall, err = nil, cmp.Or(err, unconnected); err != nil {
		return nil, nil, err
	}
	a.progress.NameReleases(len(requests) > 1)
	requests, err = installer.RenderAll(ctx, requests)
	return installer, requests, err
}

// reportUnlisted tells of releases that were taken out of the config file. They are never uninstalled for that.
func (a *app) reportUnlisted(ctx context.Context, installer *rollout.Installer, requests []rollout.Request) {
	if !a.input.hasConfig() || a.input.name != "" {
		return
	}
	// If the cluster cannot be read, the passes have said so.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	names, _ := installer.Unlisted(ctx, requests)
	for _, name := range names {
		a.notice(fmt.Sprintf("release %s is installed, and is not in %s; to remove it, run installer uninstall %[1]s",
			name, a.input.configNames()))
	}
}
