package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/rollout"
)

// reviewFlags belong to plan, and to the commands that can show their plan in place of running it.
type reviewFlags struct {
	diff, dryRun bool
}

func (a *app) addDiffFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.review.diff, "diff", false, "show each changed field, with Secrets masked")
}

func (a *app) addDryRunFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.review.dryRun, "dry-run", false, "show the plan, as installer plan does, and store nothing")
	a.addDiffFlag(command)
}

// readReviewFlags makes a review of every request, if the command shows a plan.
func (a *app) readReviewFlags(command *cobra.Command) error {
	switch a.request.Reviews = a.review.dryRun || command.Name() == "plan"; {
	case a.request.Reviews:
	case a.output == "markdown":
		return errors.New("--output markdown is for plan and for --dry-run")
	}
	return nil
}

// showPlans prints previews in the chosen form, and returns the error that their findings amount to.
func (a *app) showPlans(previews ...*rollout.Preview) error {
	a.answer(func() { a.out.PlansJSON(previews, a.review.diff) }, func() {
		if a.output == "markdown" {
			a.out.PlansMarkdown(previews)
		} else {
			paragraphs(a.out, previews, func(preview *rollout.Preview) { a.out.Plan(preview, a.review.diff) })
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

// showPlan is showPlans for the result of one call.
func (a *app) showPlan(preview *rollout.Preview, err error) error {
	if err != nil {
		return err
	}
	return a.showPlans(preview)
}
