package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
)

type planOptions struct {
	load.Flags
	detail        report.Detail
	exitOnChanges bool
	file          string
}

func (a *app) planCommand() *cobra.Command {
	var options planOptions
	command := &cobra.Command{
		Use:     "plan",
		Short:   "Show what apply would do, by stage. Needs only the right to read",
		Example: "  installer plan -f release.yaml --name pipelines --diff\n  installer plan -c installer.yaml -o markdown --out plan.json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.plan(command.Context(), options) },
	}
	addPassFlags(command, &options.Flags)
	addRegenerateFlag(command, &options.Flags)
	addDetailFlags(command, &options.detail)
	command.Flags().BoolVar(&options.exitOnChanges, "exit-code", false, "exit with 3 if there are changes")
	command.Flags().StringVar(&options.file, "out", "", "save the plan in this file, for apply --plan")
	return command
}

func (a *app) plan(ctx context.Context, options planOptions) error {
	if a.flags.Changed("out") && options.file == "" {
		return badInput("--out is empty, as from a variable that is not set; give its file, or leave it out")
	} else if err := options.Check(true); err != nil {
		return err
	}
	loader := a.loader(options.Flags, true)
	installer, requests, err := a.prepare(ctx, loader, loader.Releases)
	if err != nil {
		return err
	}
	previews, err := installer.PreviewAll(ctx, requests)
	if err != nil {
		return err
	}
	unlisted := a.reportUnlisted(ctx, options.Flags, installer, requests)
	if err = a.showPlans(options.detail, previews, unlisted...); err == nil && options.file != "" {
		err = savePlan(ctx, installer, previews, options.file)
	}
	if err == nil && options.exitOnChanges && slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return preview.Plan.HasChanges() }) {
		return exitError{code: exitProblem}
	}
	return err
}
