package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) applyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "apply",
		Short:   "Install or upgrade a release, and prove that it works",
		Example: "  installer apply -f release.yaml --name pipelines",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.apply(command.Context()) },
	}
	a.addInputFlags(command)
	a.addPassFlags(command)
	command.Flags().BoolVar(&a.request.RollbackOnFailure, "rollback-on-failure", false, "go back to the last good revision if the upgrade fails")
	return command
}

func (a *app) apply(ctx context.Context) error {
	request, err := a.load(ctx, true)
	if err != nil {
		return err
	}
	installer, err := a.connect()
	if err != nil {
		return err
	}
	return a.conclude("applied", installer.Apply(ctx, request))
}
