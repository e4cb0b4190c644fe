package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/load"
)

type doctorOptions struct {
	load.Flags
	offline bool
}

func (a *app) doctorCommand() *cobra.Command {
	var options doctorOptions
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Find what will hurt: in a whole cluster, or with -f or -c in a release. Stores nothing",
		Example: "  installer doctor\n  installer doctor --offline -f release.yaml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			diagnosis, err := a.diagnose(command.Context(), options)
			if err != nil {
				return err
			}
			diagnosis.Findings.Sort()
			a.answer(func() { a.out.DiagnosisJSON(diagnosis) }, func() { a.out.Diagnosis(diagnosis) })
			if diagnosis.Findings.Has(check.Error) || diagnosis.Findings.Has(check.Warning) {
				return exitError{code: exitProblem}
			}
			return nil
		},
	}
	addPassFlags(command, &options.Flags)
	addOfflineFlags(command, &options.Flags)
	command.Flags().BoolVar(&options.offline, "offline", false, "check only the release itself, without a cluster")
	return command
}

func (a *app) diagnose(ctx context.Context, options doctorOptions) (diagnosis check.Diagnosis, err error) {
	if options.offline {
		return a.diagnoseOffline(ctx, options)
	} else if err := a.typed.refuse("without --offline, since the cluster is asked", "kube-version", "api-versions"); err != nil {
		return diagnosis, err
	}
	loader := a.loader(options.Flags, false)
	if !options.HasInput() {
		return a.diagnoseCluster(ctx, loader)
	}
	installer, requests, err := a.prepare(ctx, loader, loader.Releases)
	if err != nil {
		return diagnosis, err
	}
	previews, err := installer.PreviewAll(ctx, requests)
	for _, preview := range previews {
		diagnosis.Add(preview.Analysis.Facts, preview.Analysis.Cycles, preview.Findings)
	}
	return diagnosis, err
}

// These flags are about an upgrade, and about what a source becomes.
var (
	upgradeFlags = []string{"strategy", "force", "adopt", "allow-mass-prune", "migrate-storage", "create-namespace"}
	contentFlags = []string{"repo", "chart-version", "values", "set", "set-string", "set-json", "set-file", "skip-crds", "release-name", "high-availability"}
)

func (a *app) diagnoseCluster(ctx context.Context, loader *load.Loader) (diagnosis check.Diagnosis, err error) {
	if err := a.typed.refuse("without -f or -c", slices.Concat(upgradeFlags, contentFlags, []string{"name", "namespace", "mirror"})...); err != nil {
		return diagnosis, err
	}
	installer, requests, err := a.installed(ctx, loader)
	if err != nil {
		return diagnosis, err
	}
	return doctor.Examine(ctx, installer, requests[0].Request)
}

func (a *app) diagnoseOffline(ctx context.Context, options doctorOptions) (diagnosis check.Diagnosis, err error) {
	if err := a.typed.refuse("with --offline", slices.Concat(upgradeFlags, a.loginFlags, []string{"state-namespace"})...); err != nil {
		return diagnosis, err
	}
	requests, err := a.offlineLoader(options.Flags).Releases(ctx)
	for _, request := range requests {
		diagnosis.Findings = slices.Concat(diagnosis.Findings, request.Findings, check.Offline(request.Release, request.MaxObjectSize).Finished(request.SkipChecks))
	}
	return diagnosis, err
}
