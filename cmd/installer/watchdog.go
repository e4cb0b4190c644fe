package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/watchdog"
)

func (a *app) watchdogCommand() *cobra.Command {
	var options watchdog.Settings
	command := &cobra.Command{
		Use:   "watchdog",
		Short: "Probe every webhook of the cluster, and repair one that stays down, for ever",
		Long: `Probe every webhook of the cluster, and repair one that stays down, for ever.

It needs no config, and works beside Flux, Argo CD or Helm. It brings back only ConfigMaps,
takes nothing over, changes no value, and never scales up a server at zero. The annotation
staged-installer/repair=disabled, on a webhook configuration or a Namespace, keeps it away.`,
		Example:     "  installer watchdog --dry-run\n  installer watchdog --after 2m --listen :8080",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: "output namespace"},
		RunE:        func(command *cobra.Command, _ []string) error { return a.watchdog(command.Context(), options) },
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:8080", "address of /healthz, /readyz and /metrics")
	flags.DurationVar(&options.Interval, "interval", 30*time.Second, "time between two rounds of probes")
	flags.DurationVar(&options.After, "after", time.Minute, "how long a server must be down before it is repaired")
	flags.BoolVar(&options.DryRun, "dry-run", false, "only report what it would repair, and store nothing")
	return command
}

func (a *app) watchdog(ctx context.Context, options watchdog.Settings) error {
	if options.Interval < time.Second || options.After < time.Second {
		return badInput("--interval and --after must each be at least 1s")
	}
	log := report.NewLog(a.stderr, a.redactor)
	a.report = log.Report
	loader := a.loader(load.Flags{}, options.DryRun)
	loader.Namespace = "" // A variable may have set it.
	installer, named, err := a.installed(ctx, loader)
	if err != nil {
		return err
	}
	search := doctor.Search{Installer: installer, Settings: repairOf(named[0]), Downloads: loader.Downloads()}
	return watchdog.New(search, log, options).Run(ctx)
}
