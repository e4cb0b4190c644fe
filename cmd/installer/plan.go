package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) planCommand() *cobra.Command {
	var exitOnChanges bool
	var file string
	command := &cobra.Command{
		Use:     "plan",
		Short:   "Show what apply would do, by stage. Needs only the right to read",
		Example: "  installer plan -f release.yaml --name pipelines --diff\n  installer plan -c installer.yaml -o markdown --out plan.json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.plan(command.Context(), file, exitOnChanges) },
	}
	a.addInputFlags(command)
	a.addPassFlags(command)
	a.addDiffFlag(command)
	command.Flags().BoolVar(&exitOnChanges, "exit-code", false, "exit with 3 if there are changes")
	command.Flags().StringVar(&file, "out", "", "save the plan in this file, for apply --plan")
	return command
}

func (a *app) plan(ctx context.Context, file string, exitOnChanges bool) error {
	installer, requests, err := a.prepare(ctx, false)
	if err != nil {
		return err
	}
	previews, err := installer.PreviewAll(ctx, requests)
	if err != nil {
		return err
	}
	a.reportUnlisted(ctx, installer, requests)
	if err = a.showPlans(previews...); err == nil && file != "" {
		err = savePlan(ctx, installer, previews, file)
	}
	if err == nil && exitOnChanges && slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return preview.Plan.HasChanges() }) {
		return exitError{code: exitProblem}
	}
	return err
}
