package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/daemon"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
)

type runOptions struct {
	load.Flags
	listen   string
	interval time.Duration
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	command := &cobra.Command{
		Use:         "run",
		Short:       "Apply on every change, for ever",
		Example:     "  installer run -c installer.yaml --listen :8080",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: "output"},
		RunE:        func(command *cobra.Command, _ []string) error { return a.run(command.Context(), options) },
	}
	addPassFlags(command, &options.Flags)
	addRollbackFlag(command, &options.Flags)
	command.Flags().StringVar(&options.listen, "listen", "127.0.0.1:8080", "address of /healthz, /readyz and /metrics")
	command.Flags().DurationVar(&options.interval, "interval", 10*time.Minute,
		"time between passes when nothing changes, and between reads of remote sources")
	return command
}

func (a *app) run(ctx context.Context, options runOptions) error {
	switch {
	case slices.Contains(slices.Concat(options.Configs, options.Sources, options.Chart.Values.Files), "-"):
		return badInput("run reads its input again and again, so that cannot be stdin")
	case options.interval < time.Second:
		return badInput("--interval must be at least 1s")
	case options.Upgrade.Force != nil && *options.Upgrade.Force:
		return badInput("--force would replace the release on every pass; use it with apply")
	}
	if err := options.Check(true); err != nil {
		return err
	}
	log := report.NewLog(a.stderr, a.redactor)
	a.report = log.Report
	loader := a.loader(options.Flags, false)
	installer, err := loader.Connect()
	if err != nil {
		return err
	}
	settings, err := loader.DaemonSettings(ctx)
	if err != nil {
		return err
	}
	settings.Listen, settings.Interval = options.listen, options.interval
	return daemon.New(installer, log, settings).Run(ctx)
}
