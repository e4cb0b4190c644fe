package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
)

// dryRunOptions belong to the commands that can show their plan in place of running it.
type dryRunOptions struct {
	dryRun bool
	detail report.Detail
}

func addDetailFlags(command *cobra.Command, to *report.Detail) {
	command.Flags().BoolVar(&to.Diff, "diff", false, "show each changed field of a plan, with Secrets masked")
	command.Flags().BoolVar(&to.Verbose, "verbose", false, "also show a plan's notes, and the writes that the run makes only if it must")
}

func addDryRunFlags(command *cobra.Command, to *dryRunOptions) {
	command.Flags().BoolVar(&to.dryRun, "dry-run", false, "show the plan, as installer plan does, and store nothing")
	addDetailFlags(command, &to.detail)
}

// showPlans prints previews in the chosen form, and returns the error that their findings amount to.
// Unlisted are the installed releases that the config lacks.
func (a *app) showPlans(detail report.Detail, previews []*rollout.Preview, unlisted ...string) error {
	a.answer(func() { a.out.PlansJSON(previews, detail.Diff) }, func() {
		if a.output == "markdown" {
			a.out.PlansMarkdown(previews, unlisted)
		} else {
			paragraphs(a.out, previews, func(preview *rollout.Preview) { a.out.Plan(preview, detail) })
		}
	})
	switch {
	case slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return !preview.Findings.OnlyLackRights() }):
		return exitError{exitBadInput, errors.New("preflight found errors")}
	case slices.ContainsFunc(previews, func(preview *rollout.Preview) bool { return preview.Findings.Has(check.Error) }):
		return rollout.ErrLacksRights
	}
	return nil
}
