package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) repairCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "repair [NAME]",
		Short: "Get a release out of a webhook deadlock, whoever installed it",
		Long: `Get a release out of a webhook deadlock, whoever installed it.

Repair creates only what is missing, and adopts and upgrades nothing. With -f, give the
version that is installed. With just a name, it uses that release's stored revision.`,
		Example: "  installer repair -f release.yaml\n  installer repair pipelines",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			a.input.name = cmp.Or(append(args, a.input.name)...)
			return a.repair(command.Context())
		},
	}
	a.addInputFlags(command)
	return command
}

func (a *app) repair(ctx context.Context) error {
	if len(a.input.sources) == 0 && a.input.config == "" && a.input.name != "" {
		return a.repairStored(ctx)
	}
	requests, err := a.load(ctx)
	if err != nil {
		return err
	}
	installer, err := a.connectAndName(ctx, requests)
	if err != nil {
		return err
	}
	a.progress.NameReleases(len(requests) > 1)
	return a.conclude("repaired", rollout.InOrder(ctx, requests, installer.Repair)...)
}

func (a *app) repairStored(ctx context.Context) error {
	return a.withRelease(a.input.name, func(installer *rollout.Installer, request rollout.Request) error {
		record, err := installer.History(ctx, request)
		if err != nil {
			return err
		}
		if request, err = installer.Stored(ctx, request, record.Effective()); err != nil {
			return err
		}
		return a.conclude("repaired", installer.Repair(ctx, request))
	})
}

// connectAndName also finds the name of a release that was given by -f alone.
func (a *app) connectAndName(ctx context.Context, requests []rollout.Request) (*rollout.Installer, error) {
	installer, err := a.connect()
	if err == nil && a.input.name == "" && a.input.config == "" {
		requests[0].Release.Name, err = installer.NameForRepair(ctx, requests[0])
	}
	return installer, err
}
