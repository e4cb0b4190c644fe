package main

import (
	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history NAME",
		Short: "List a release's last five revisions",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withRelease(args[0], func(installer *rollout.Installer, request rollout.Request) error {
				record, err := installer.History(command.Context(), request)
				if err == nil {
					a.answer(func() { a.out.HistoryJSON(record) }, func() { a.out.History(record) })
				}
				return err
			})
		},
	}
}
