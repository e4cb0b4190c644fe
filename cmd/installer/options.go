package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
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
	flags.StringSliceVar(&options.SkipChecks, "skip-check", nil, "code of a finding to leave out; repeatable")
	flags.StringVar(&a.input.maxObjectSize, "max-object-size", "", "size limit of the cluster's etcd, if it is not 1.5Mi")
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
func (a *app) requestFor(installation *config.Installation, release config.Release) rollout.Request {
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

// withCheckOptions adds the options that need checking themselves.
func (a *app) withCheckOptions(options *plan.Options, release config.Release) error {
	if !a.flags.Changed("skip-check") {
		options.SkipChecks = release.SkipChecks
	}
	var codes []string
	for _, code := range check.Codes {
		codes = append(codes, string(code))
	}
	for _, code := range options.SkipChecks {
		if !slices.Contains(codes, code) {
			return badInput("there is no check %q to skip; the nearest is %q", code, config.Nearest(code, codes))
		}
	}
	if text := cmp.Or(a.input.maxObjectSize, release.MaxObjectSize); text != "" {
		size, err := resource.ParseQuantity(text)
		if options.MaxObjectSize = int(size.Value()); err != nil || options.MaxObjectSize < 1 {
			return badInput("the largest object size must be a number of bytes such as 3Mi, not %q", text)
		}
	}
	return nil
}
