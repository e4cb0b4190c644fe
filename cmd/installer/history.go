package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/load"
)

type historyOptions struct{ load.Flags }

func (a *app) historyCommand() *cobra.Command {
	var options historyOptions
	return &cobra.Command{
		Use:   "history NAME",
		Short: "List a release's last five revisions",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := takeName(&options.Flags, args); err != nil {
				return err
			}
			return a.history(command.Context(), options)
		},
	}
}

func (a *app) history(ctx context.Context, options historyOptions) error {
	installer, requests, err := a.installed(ctx, a.loader(options.Flags, false))
	if err != nil {
		return err
	}
	record, err := installer.Reader().History(ctx, requests[0].Request)
	if err == nil {
		a.answer(func() { a.out.HistoryJSON(record) }, func() { a.out.History(record) })
	}
	return err
}
