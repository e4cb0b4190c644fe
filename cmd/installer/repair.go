package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/rollout"
)

type repairOptions struct {
	load.Flags
	dryRunOptions
	// webhook and yes are for a repair that finds its own work.
	webhook string
	yes     bool
}

func (a *app) repairCommand() *cobra.Command {
	var options repairOptions
	command := &cobra.Command{
		Use:   "repair [NAME]",
		Short: "Cure a webhook that is down, whoever installed it",
		Long: `Cure a webhook that is down, whoever installed it.

Repair creates only what is missing, and adopts and upgrades nothing.

With no argument, it finds the servers that cannot answer, shows the plan, and asks. It needs
a source only for an object that is missing, and looks for one itself. With -f, give the
version that is installed. With just a name, it uses that release's stored revision.`,
		Example: "  installer repair\n  installer repair --webhook config.webhook.pipeline.tekton.dev\n" +
			"  installer repair -f release.yaml\n  installer repair pipelines",
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{takesName: "true"},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && strings.Contains(args[0], ".") {
				return badInput("%q cannot name a release; give a webhook with --webhook, or a file with -f", args[0])
			} else if err := takeName(&options.Flags, args); err != nil {
				return err
			}
			return a.repair(command.Context(), options)
		},
	}
	addInputFlags(command, &options.Flags)
	addNamespaceSwitch(command, &options.Flags)
	addSkipFlag(command, &options.Flags)
	addDryRunFlags(command, &options.dryRunOptions)
	command.Flags().StringVar(&options.webhook, "webhook", "", "the one webhook to repair, as the error names it")
	command.Flags().BoolVar(&options.yes, "yes", false, "repair what was found without asking")
	return command
}

func (a *app) repair(ctx context.Context, options repairOptions) (err error) {
	loader := a.loader(options.Flags, options.dryRun)
	var installer *rollout.Installer
	var requests []rollout.ApplyRequest
	switch {
	case options.Name == "" && !options.HasInput():
		return a.repairFound(ctx, options, loader)
	case options.webhook != "":
		return badInput("--webhook finds the release by itself; leave out either it, or the name, -f and -c")
	case options.HasInput():
		installer, requests, err = a.prepare(ctx, loader, loader.Releases)
	default:
		installer, requests, err = a.prepareStored(ctx, loader)
	}
	if err != nil {
		return err
	}
	var repairs []rollout.RepairRequest
	for _, request := range requests {
		repairs = append(repairs, repairOf(request))
	}
	if options.dryRun {
		return a.showRepairs(ctx, options, installer, repairs)
	}
	return a.conclude("repaired", a.runRepairs(ctx, installer, repairs)...)
}

// repairOf takes from a loaded release what a repair has a use for.
func repairOf(loaded rollout.ApplyRequest) rollout.RepairRequest {
	return rollout.RepairRequest{Request: loaded.Request, Options: planner.RepairOptions{CreateNamespace: loaded.Options.CreateNamespace}}
}

func (a *app) showRepairs(ctx context.Context, options repairOptions, installer *rollout.Installer, requests []rollout.RepairRequest) error {
	var previews []*rollout.Preview
	for _, request := range requests {
		preview, err := installer.PreviewRepair(ctx, request)
		if err != nil {
			return err
		}
		if !a.wantsJSON() {
			preview.Plan.Release = a.redactor.Redact(doctor.TitleOf(request.Release))
		}
		previews = append(previews, preview)
	}
	return a.showPlans(options.detail, previews)
}

func (a *app) prepareStored(ctx context.Context, loader *load.Loader) (*rollout.Installer, []rollout.ApplyRequest, error) {
	if err := a.typed.refuse("on a stored revision", append([]string{"mirror"}, contentFlags...)...); err != nil {
		return nil, nil, err
	}
	installer, requests, err := a.installed(ctx, loader)
	if err == nil {
		requests[0].Request, err = doctor.StoredRequest(ctx, installer.Reader(), requests[0].Request, loader.Name)
	}
	return installer, requests, err
}
