package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) uninstallCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "uninstall NAME",
		Short: "Remove a release. CRDs, their resources, Namespaces and volumes stay",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withRelease(args[0], func(installer *rollout.Installer, request rollout.Request) error {
				if a.review.dryRun {
					return a.showPlan(installer.PreviewUninstall(command.Context(), request))
				}
				if request.Options.Purge {
					err := a.confirmPurge(command.Context(), installer, request, yes)
					// Nobody was asked, so a release that appears meanwhile must not be touched.
					if request.ReadOnly = errors.Is(err, rollout.ErrNotInstalled); err != nil && !request.ReadOnly {
						return err
					}
				}
				return a.conclude("uninstalled", installer.Uninstall(command.Context(), request))
			})
		},
	}
	command.Flags().BoolVar(&a.request.Options.Purge, "purge", false, "also delete CRDs, all their resources, Namespaces and volumes")
	command.Flags().BoolVar(&a.request.NoHooks, "no-hooks", false, "leave out the release's pre-delete and post-delete hooks")
	command.Flags().BoolVar(&yes, "yes", false, "purge without asking")
	a.addDryRunFlag(command)
	return command
}

func (a *app) confirmPurge(ctx context.Context, installer *rollout.Installer, request rollout.Request, yes bool) error {
	losses, err := installer.Losses(ctx, request)
	if err != nil {
		return err
	}
	a.flushProgress()
	name := request.Release.Name
	a.err.Losses(name, losses)
	if yes {
		return nil
	}
	answer, err := a.ask(ctx, "Type the release's name to go on:", "purge")
	if err == nil && answer != name {
		return badInput("that is not %s; nothing was deleted", name)
	}
	return err
}
