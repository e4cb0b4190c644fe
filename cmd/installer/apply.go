package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) applyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "apply",
		Short:   "Install or upgrade a release, and prove that it works",
		Example: "  installer apply -f release.yaml --name pipelines\n  installer apply -c installer.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.apply(command.Context()) },
	}
	a.addInputFlags(command)
	a.addPassFlags(command)
	a.addRollbackFlag(command)
	return command
}

func (a *app) apply(ctx context.Context) error {
	installer, requests, err := a.prepare(ctx)
	if err != nil {
		return err
	}
	results := rollout.InOrder(ctx, requests, installer.Apply)
	a.reportUnlisted(ctx, installer, requests)
	return a.conclude("applied", results...)
}
