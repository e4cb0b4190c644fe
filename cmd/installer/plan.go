package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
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
	request, err := a.load(ctx, true)
	if err != nil {
		return err
	}
	installer, err := a.connect()
	if err != nil {
		return err
	}
	survey, err := installer.Survey(ctx, request)
	if err != nil {
		return err
	}
	a.answer(func() { a.out.PlansJSON([]*apply.Survey{survey}, diff) }, func() { a.out.Plan(survey, diff) })
	switch {
	case survey.Findings.Has(check.Error):
		return exitError{exitBadInput, errors.New("preflight found errors")}
	case exitOnChanges && survey.Plan.HasChanges():
		return exitError{code: exitProblem}
	}
	return nil
}
