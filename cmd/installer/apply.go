package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/approval"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rollout"
)

type applyOptions struct {
	load.Flags
	planFile string
}

func (a *app) applyCommand() *cobra.Command {
	var options applyOptions
	command := &cobra.Command{
		Use:     "apply",
		Short:   "Install or upgrade a release, and prove that it works",
		Example: "  installer apply -f release.yaml --name pipelines\n  installer apply -c installer.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.apply(command.Context(), options) },
	}
	addPassFlags(command, &options.Flags)
	addRegenerateFlag(command, &options.Flags)
	addRollbackFlag(command, &options.Flags)
	command.Flags().StringVar(&options.planFile, "plan", "", "file from plan --out; refuse to do anything that it does not")
	return command
}

func (a *app) apply(ctx context.Context, options applyOptions) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // This ends the reads that were made ahead.
	var saved approval.Plan
	// An empty value, as from --plan="$UNSET", must not apply what nobody has approved.
	held, loader := a.flags.Changed("plan"), a.loader(options.Flags, false)
	read := loader.Recalling
	if held {
		if saved, err = readPlan(options.planFile); err != nil {
			return err
		}
		read = loader.Releases
	}
	if err := options.Check(true); err != nil {
		return err
	}
	installer, requests, err := a.prepare(ctx, loader, read)
	if err != nil {
		return err
	}
	if held {
		var outdated []*rollout.Result
		if requests, outdated, err = installer.Approve(ctx, saved, requests); err != nil {
			return err
		} else if len(outdated) > 0 {
			return a.conclude("applied", outdated...)
		}
	}
	results := installer.ApplyAll(ctx, requests)
	// After nothing but failures the cluster may be out of reach, and asking it would only delay the errors.
	if slices.ContainsFunc(results, func(result *rollout.Result) bool { return result.Err == nil }) {
		a.reportUnlisted(ctx, options.Flags, installer, requests)
	}
	return a.conclude("applied", results...)
}
