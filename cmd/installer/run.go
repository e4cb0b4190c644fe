package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/daemon"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/source"
)

func (a *app) runCommand() *cobra.Command {
	var settings daemon.Settings
	command := &cobra.Command{
		Use:     "run",
		Short:   "Apply on every change, for ever",
		Example: "  installer run -c installer.yaml --listen :8080",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.run(command.Context(), settings) },
	}
	a.addInputFlags(command)
	a.addPassFlags(command)
	a.addRollbackFlag(command)
	command.Flags().StringVar(&settings.Listen, "listen", "127.0.0.1:8080", "address of /healthz, /readyz and /metrics")
	command.Flags().DurationVar(&settings.Interval, "interval", 10*time.Minute,
		"time between passes when nothing changes, and between reads of remote sources")
	return command
}

func (a *app) run(ctx context.Context, settings daemon.Settings) error {
	switch in := a.input; {
	case slices.Contains(slices.Concat(in.configs, in.sources, in.chart.values.Files), "-"):
		return badInput("run reads its input again and again, so that cannot be stdin")
	case settings.Interval < time.Second:
		return badInput("--interval must be at least 1s")
	case a.request.Options.Force:
		return badInput("--force would replace the release on every pass; use it with apply")
	}
	if err := a.checkInputFlags(true); err != nil {
		return err
	}
	log := report.NewLog(a.stderr, a.redactor)
	a.report = log.Report
	installer, err := a.connect()
	if err != nil {
		return err
	}
	// The state namespace is fixed for the life of the process, since the leader's Lease is in it.
	settings.Defaults = a.request
	if installation, err := a.installation(); err == nil {
		// The election writes too, so this cannot wait for the first pass.
		if err := a.checkCluster(ctx, installation); err != nil {
			return err
		}
		first := a.requestFor(a.settingsFor(installation, installation.Releases[0]))
		settings.Defaults.Options.StateNamespace = first.Options.StateNamespace
	}
	settings.Load, settings.Paths = a.loadForDaemon, a.namedPaths()
	return daemon.New(installer, log, settings).Run(ctx)
}

// loadForDaemon keeps each release's failure to itself.
func (a *app) loadForDaemon(ctx context.Context) (config daemon.Config) {
	config.Paths = a.namedPaths()
	installation, err := a.installation()
	if err == nil {
		err = a.checkCluster(ctx, installation)
	}
	if config.Err = err; err != nil {
		return config
	}
	for _, release := range installation.Releases {
		settings := a.settingsFor(installation, release)
		wanted := daemon.Wanted{Request: a.requestFor(settings), Overrides: release.OverridesTree()}
		wanted.Request.Options.Force, wanted.Request.Siblings.Load = false, a.loadSiblings
		wanted.Err = a.loadRelease(ctx, settings, release, a.input.chart.values, &wanted.Request)
		wanted.Request.Release.Name, wanted.Request.Release.DependsOn = release.Name, release.DependsOn
		config.Releases = append(config.Releases, wanted)
		for _, from := range release.Sources {
			config.Paths = slices.Concat(config.Paths, localPaths(from.ValuesFiles...), render.PathsOf(from))
		}
	}
	return config
}

func (a *app) namedPaths() []string {
	return localPaths(slices.Concat(a.input.configs, a.input.sources, a.input.chart.values.Files)...)
}

func localPaths(refs ...string) []string {
	return slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return ref == "" || !source.IsLocal(ref) })
}
