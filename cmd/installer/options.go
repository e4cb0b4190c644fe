package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
)

// addPassFlags adds the flags that change what a pass does, and so also what plan shows.
func (a *app) addPassFlags(command *cobra.Command) {
	flags, options := command.Flags(), &a.request.Options
	options.Strategy = plan.InPlace
	flags.Var((*strategyFlag)(&options.Strategy), "strategy", "how to upgrade: in-place or replace")
	flags.BoolVar(&options.Force, "force", false, "with --strategy replace, replace an unchanged revision too")
	flags.BoolVar(&options.Adopt, "adopt", false, "take over another tool's install even if that changes its settings")
	flags.BoolVar(&options.CreateNamespace, "create-namespace", false, "create namespaces that the release uses and does not ship")
	flags.BoolVar(&options.AllowMassPrune, "allow-mass-prune", false, "allow a prune of more than half of the release")
	flags.BoolVar(&options.MigrateStorage, "migrate-storage", false, "rewrite objects that are stored in a CRD version which the release drops")
}

func (a *app) addRollbackFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.request.RollbackOnFailure, "rollback-on-failure", false, "go back to the last good revision if the upgrade fails")
}

type strategyFlag plan.Strategy

func (s *strategyFlag) String() string { return string(*s) }
func (s *strategyFlag) Type() string   { return "strategy" }

func (s *strategyFlag) Set(value string) error {
	if strategy := plan.Strategy(value); strategy != plan.InPlace && strategy != plan.Replacing {
		return errors.New("use in-place or replace")
	}
	*s = strategyFlag(value)
	return nil
}

// requestFor merges a release's keys into the flags. A flag or variable that was given wins.
func (a *app) requestFor(installation *config.Installation, release config.Release) apply.Request {
	request := a.request
	options := &request.Options
	fromFile(a.flags, "state-namespace", &options.StateNamespace, installation.StateNamespace)
	fromFile(a.flags, "timeout", &request.Timeout, release.Timeout)
	fromFile(a.flags, "create-namespace", &options.CreateNamespace, release.CreateNamespace)
	if options.Mode == plan.Install {
		fromFile(a.flags, "strategy", &options.Strategy, plan.Strategy(release.Strategy))
		fromFile(a.flags, "force", &options.Force, release.Force)
		fromFile(a.flags, "adopt", &options.Adopt, release.Adopt)
		fromFile(a.flags, "allow-mass-prune", &options.AllowMassPrune, release.AllowMassPrune)
		fromFile(a.flags, "migrate-storage", &options.MigrateStorage, release.MigrateStorage)
		fromFile(a.flags, "rollback-on-failure", &request.RollbackOnFailure, release.RollbackOnFailure)
	}
	return request
}

func fromFile[T comparable](flags *pflag.FlagSet, flag string, setting *T, value T) {
	if !flags.Changed(flag) {
		*setting = cmp.Or(value, *setting)
	}
}
