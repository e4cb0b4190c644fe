package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/config"
)

func (a *app) doctorCommand() *cobra.Command {
	var offline bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Find what will hurt: in a whole cluster, or with -f or -c in a release. Stores nothing",
		Example: "  installer doctor\n  installer doctor --offline -f release.yaml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			diagnosis, err := a.diagnose(command.Context(), offline)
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
	a.addInputFlags(command)
	a.addPassFlags(command)
	a.addOfflineFlags(command)
	command.Flags().BoolVar(&offline, "offline", false, "check only the release itself, without a cluster")
	return command
}

func (a *app) diagnose(ctx context.Context, offline bool) (diagnosis check.Diagnosis, err error) {
	if !offline && !a.input.hasConfig() && len(a.input.sources) == 0 {
		installer, err := a.connect()
		if err != nil {
			return diagnosis, err
		}
		if err := setCheckOptions(&a.request.Options, a.settingsFor(&config.Installation{}, config.Release{})); err != nil {
			return diagnosis, err
		}
		return installer.Examine(ctx, a.request)
	}
	if offline {
		requests, err := a.loadOffline(ctx)
		for _, request := range requests {
			diagnosis.Findings = slices.Concat(diagnosis.Findings, request.Findings, check.Offline(request.Release, request.Options))
		}
		return diagnosis, err
	}
	installer, requests, err := a.prepareNamed(ctx)
	if err != nil {
		return diagnosis, err
	}
	previews, err := installer.PreviewAll(ctx, requests)
	for _, preview := range previews {
		diagnosis.Add(preview.Analysis, preview.Findings)
	}
	return diagnosis, err
}
