package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) planCommand() *cobra.Command {
	var diff, exitOnChanges bool
	command := &cobra.Command{
		Use:     "plan",
		Short:   "Show what apply would do, by stage. Stores nothing",
		Example: "  installer plan -f release.yaml --name pipelines --diff",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.plan(command.Context(), diff, exitOnChanges) },
	}
	a.addInputFlags(command)
	a.addPassFlags(command)
	command.Flags().BoolVar(&diff, "diff", false, "show each changed field, with Secrets masked")
	command.Flags().BoolVar(&exitOnChanges, "exit-code", false, "exit with 3 if there are changes")
	return command
}

func (a *app) plan(ctx context.Context, diff, exitOnChanges bool) error {
	installer, requests, err := a.prepare(ctx)
	if err != nil {
		return err
	}
	previews, err := installer.PreviewAll(ctx, requests)
	if err != nil {
		return err
	}
	a.reportUnlisted(ctx, installer, requests)
	a.answer(func() { a.out.PlansJSON(previews, diff) }, func() { paragraphs(a.out, previews, func(preview *rollout.Preview) { a.out.Plan(preview, diff) }) })
	switch {
	case slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return !preview.Findings.OnlyLackRights() }):
		return exitError{exitBadInput, errors.New("preflight found errors")}
	case slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return preview.Findings.Has(check.Error) }):
		return rollout.ErrLacksRights
	case exitOnChanges && slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return preview.Plan.HasChanges() }):
		return exitError{code: exitProblem}
	}
	return nil
}
