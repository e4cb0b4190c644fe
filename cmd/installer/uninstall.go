package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/rollout"
)

type uninstallOptions struct {
	load.Flags
	dryRunOptions
	purge, noHooks, yes bool
}

func (a *app) uninstallCommand() *cobra.Command {
	var options uninstallOptions
	command := &cobra.Command{
		Use:         "uninstall NAME",
		Short:       "Remove a release, or with -c all of a config's. CRDs, their resources, Namespaces and volumes stay",
		Example:     "  installer uninstall pipelines\n  installer uninstall -c installer.yaml",
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{takesName: "true"},
		RunE: func(command *cobra.Command, args []string) error {
			if err := takeName(&options.Flags, args); err != nil {
				return err
			}
			// A variable is set for other commands too, so it alone must not say what is removed.
			typed := len(args) > 0 || a.typed["name"] != nil || a.typed["config"] != nil
			if !typed || (options.Name == "" && (!options.HasConfig() || a.typed["name"] != nil)) {
				return badInput("name the release to uninstall, or give a config with -c; installer status lists the releases")
			}
			return a.uninstall(command.Context(), options)
		},
	}
	addConfigFlags(command, &options.Flags)
	addSkipFlag(command, &options.Flags)
	command.Flags().BoolVar(&options.purge, "purge", false, "also delete CRDs, all their resources, Namespaces and volumes")
	command.Flags().BoolVar(&options.noHooks, "no-hooks", false, "leave out the release's pre-delete and post-delete hooks")
	command.Flags().BoolVar(&options.yes, "yes", false, "do not ask before a purge, or before the releases of a config go")
	addDryRunFlags(command, &options.dryRunOptions)
	return command
}

func (a *app) uninstall(ctx context.Context, options uninstallOptions) error {
	installer, named, err := a.installed(ctx, a.loader(options.Flags, options.dryRun))
	if err != nil {
		return err
	}
	// Each release goes before those that it depends on.
	var requests []rollout.UninstallRequest
	for _, release := range slices.Backward(named) {
		requests = append(requests, rollout.UninstallRequest{
			Request: release.Request, Options: planner.UninstallOptions{Purge: options.purge}, NoHooks: options.noHooks,
		})
	}
	if !options.dryRun && !options.purge && !options.HasConfig() {
		return a.conclude("uninstalled", installer.Uninstall(ctx, requests[0]))
	}
	previews, err := installer.PreviewUninstalls(ctx, requests...)
	switch refused := refusedAmong(previews); {
	case err != nil:
		return err
	case options.dryRun:
		return a.showPlans(options.detail, previews)
	case len(refused) > 0:
		return a.conclude("uninstalled", refused...)
	}
	if err := a.confirmUninstall(ctx, options, installer, previews); err != nil {
		return err
	}
	for n, preview := range previews {
		requests[n].Unconfirmed = !preview.IsInstalled()
	}
	return a.conclude("uninstalled", installer.UninstallAll(ctx, requests)...)
}

func refusedAmong(previews []*rollout.Preview) (results []*rollout.Result) {
	for _, preview := range previews {
		if preview.Findings.Has(check.Error) {
			results = append(results, &rollout.Result{Release: preview.Plan.Release, Findings: preview.Findings, Err: preview.Obstacle()})
		}
	}
	return results
}

// confirmUninstall shows what goes, and asks.
func (a *app) confirmUninstall(ctx context.Context, options uninstallOptions, installer *rollout.Installer, previews []*rollout.Preview) error {
	var names []string
	for _, preview := range previews {
		if !preview.IsInstalled() {
			continue
		}
		if names = append(names, preview.Plan.Release); options.purge {
			if err := a.confirmPurge(ctx, installer, preview, options.yes); err != nil {
				return err
			}
		}
	}
	if len(names) == 0 || options.purge || options.yes {
		return nil
	}
	a.flushProgress()
	for _, preview := range previews {
		a.err.Findings(preview.Findings)
	}
	return a.confirm(ctx, "Uninstall "+strings.Join(names, ", then ")+"?", "uninstall "+strings.Join(names, ", then "))
}

func (a *app) confirmPurge(ctx context.Context, installer *rollout.Installer, preview *rollout.Preview, yes bool) error {
	losses, err := installer.Losses(ctx, preview)
	if err != nil {
		return err
	}
	a.flushProgress()
	name := preview.Plan.Release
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
