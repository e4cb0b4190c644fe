package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/rollout"
)

func (a *app) rollbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Apply a stored revision again",
		Long: `Apply a stored revision again.

Without a number, this goes to the last revision that succeeded before the present state.
Repeating it finishes that same rollback; name a revision to go further back.`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) (err error) {
			number := 0
			if len(args) == 2 {
				if number, err = strconv.Atoi(args[1]); err != nil || number < 1 {
					return badInput("%q is not a revision number; see installer history %s", args[1], args[0])
				}
			}
			return a.withRelease(args[0], func(installer *rollout.Installer, request rollout.Request) error {
				if a.review.dryRun {
					return a.showPlan(installer.PreviewRollback(command.Context(), request, number))
				}
				return a.conclude("rolled back", installer.Rollback(command.Context(), request, number))
			})
		},
	}
	a.addPassFlags(command)
	a.addDryRunFlag(command)
	return command
}
