package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) repairCommand() *cobra.Command {
	var search repairSearch
	command := &cobra.Command{
		Use:   "repair [NAME]",
		Short: "Get a release out of a webhook deadlock, whoever installed it",
		Long: `Get a release out of a webhook deadlock, whoever installed it.

Repair creates only what is missing, and adopts and upgrades nothing.

With no argument, it finds the webhooks that cannot answer, and their release in its own
records, in Helm's or in the catalogue. It shows the plan, and asks. With -f, give the
version that is installed. With just a name, it uses that release's stored revision.`,
		Example: "  installer repair\n  installer repair --webhook config.webhook.pipeline.tekton.dev\n" +
			"  installer repair -f release.yaml\n  installer repair pipelines",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			a.input.name = cmp.Or(append(args, a.input.name)...)
			if err := setCheckOptions(&a.request.Options, a.settingsFor(&config.Installation{}, config.Release{})); err != nil {
				return err
			}
			switch {
			case a.input.name == "" && !a.input.hasConfig() && len(a.input.sources) == 0:
				return a.repairFound(command.Context(), search)
			case len(args) > 0 && strings.Contains(args[0], "."):
				return badInput("%q cannot name a release; give a webhook with --webhook, or a file with -f", args[0])
			case search.webhook != "":
				return badInput("--webhook finds the release by itself; leave out either it, or the name, -f and -c")
			}
			return a.repair(command.Context())
		},
	}
	a.addInputFlags(command)
	a.addPreflightFlags(command)
	a.addDryRunFlag(command)
	command.Flags().StringVar(&search.webhook, "webhook", "", "the one webhook to repair, as the error names it")
	command.Flags().BoolVar(&search.yes, "yes", false, "repair what was found without asking")
	return command
}

func (a *app) repair(ctx context.Context) error {
	if len(a.input.sources) == 0 && !a.input.hasConfig() && a.input.name != "" {
		return a.repairStored(ctx)
	}
	installer, requests, err := a.prepareNamed(ctx)
	if err != nil {
		return err
	}
	return a.repairAll(ctx, installer, requests)
}

func (a *app) repairAll(ctx context.Context, installer *rollout.Installer, requests []rollout.Request) error {
	if a.review.dryRun {
		return a.showRepairs(ctx, installer, requests)
	}
	return a.conclude("repaired", a.runRepairs(ctx, installer, requests)...)
}

func (a *app) showRepairs(ctx context.Context, installer *rollout.Installer, requests []rollout.Request) error {
	var previews []*rollout.Preview
	for _, request := range requests {
		preview, err := installer.PreviewRepair(ctx, request)
		if err != nil {
			return err
		}
		if !a.wantsJSON() {
			preview.Plan.Release = a.redactor.Redact(titleOf(request.Release))
		}
		previews = append(previews, preview)
	}
	return a.showPlans(previews...)
}

func (a *app) repairStored(ctx context.Context) error {
	return a.withRelease(a.input.name, func(installer *rollout.Installer, request rollout.Request) error {
		request, err := storedRequest(ctx, installer, request, a.input.name)
		if err != nil {
			return err
		}
		return a.repairAll(ctx, installer, []rollout.Request{request})
	})
}

func storedRequest(ctx context.Context, installer *rollout.Installer, request rollout.Request, name string) (rollout.Request, error) {
	request.Release.Name = name
	record, err := installer.History(ctx, request)
	if err != nil {
		return request, err
	}
	return installer.Stored(ctx, request, record.Effective())
}

// prepareNamed is prepare for commands that find the name of a release which was given by -f alone.
func (a *app) prepareNamed(ctx context.Context) (*rollout.Installer, []rollout.Request, error) {
	requests, err := a.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	installer, err := a.connect()
	switch first := &requests[0]; {
	case err != nil, a.input.name != "", a.input.hasConfig():
	case first.Chart != nil:
		// The objects follow from the name, so they cannot tell it.
		first.Release.Name = first.Chart.ChartName()
		first.Chart.Rename(first.Release.Name)
		a.notice("the release is taken to be named " + first.Release.Name + ", after its chart; give another name with --name")
	default:
		first.Release.Name, err = installer.NameForRepair(ctx, *first)
	}
	if err == nil {
		requests, err = installer.RenderAll(ctx, requests)
	}
	return installer, requests, err
}
