package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rollout"
)

type rollbackOptions struct {
	load.Flags
	dryRunOptions
	// revision is 0 for the last good one.
	revision int
}

func (a *app) rollbackCommand() *cobra.Command {
	var options rollbackOptions
	command := &cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Apply a stored revision again",
		Long: `Apply a stored revision again.
Without a number, this goes to the last revision that succeeded before the present state.
Repeating it finishes that same rollback; name a revision to go further back.
With -c, the config's cluster, state namespace and settings hold.`,
		Example:     "  installer rollback pipelines\n  installer rollback -c installer.yaml pipelines 3",
		Args:        cobra.MaximumNArgs(2),
		Annotations: map[string]string{takesName: "true"},
		RunE: func(command *cobra.Command, args []string) error {
			if err := options.take(args); err != nil {
				return err
			}
			return a.rollback(command.Context(), options)
		},
	}
	addConfigFlags(command, &options.Flags)
	addUpgradeFlags(command, &options.Flags)
	addDryRunFlags(command, &options.dryRunOptions)
	return command
}

// take reads the arguments. After --name, a single one is the revision.
func (o *rollbackOptions) take(args []string) (err error) {
	if o.Name != "" && len(args) == 1 && args[0] != o.Name {
		args = []string{o.Name, args[0]}
	}
	if len(args) == 2 {
		if o.revision, err = strconv.Atoi(args[1]); err != nil || o.revision < 1 {
			return badInput("%q is not a revision number; see installer history %s", args[1], args[0])
		}
	}
	return takeName(&o.Flags, args)
}

func (a *app) rollback(ctx context.Context, options rollbackOptions) error {
	if options.Name == "" && !options.HasConfig() {
		return badInput("name the release to roll back; installer status lists them")
	}
	installer, requests, err := a.installed(ctx, a.loader(options.Flags, options.dryRun))
	switch {
	case err != nil:
		return err
	case len(requests) > 1:
		return badInput("%s has several releases; name the one to roll back", options.ConfigNames())
	case !options.dryRun:
		return a.conclude("rolled back", installer.Rollback(ctx, requests[0].RollbackTo(options.revision)))
	}
	preview, err := installer.PreviewRollback(ctx, requests[0].RollbackTo(options.revision))
	if err != nil {
		return err
	}
	return a.showPlans(options.detail, []*rollout.Preview{preview})
}
