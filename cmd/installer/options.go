package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"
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
	flags.BoolVar(&options.AllowMassPrune, "allow-mass-prune", false, "allow a prune of more than half of the release")
	flags.BoolVar(&options.MigrateStorage, "migrate-storage", false,
		"rewrite objects that are stored in a CRD version which the release drops")
	a.addPreflightFlags(command)
	flags.String("max-object-size", "", "size limit of the cluster's etcd, if it is not 1.5Mi")
}

// addPreflightFlags adds the answers to findings that a repair can meet too.
func (a *app) addPreflightFlags(command *cobra.Command) {
	flags, options := command.Flags(), &a.request.Options
	flags.BoolVar(&options.CreateNamespace, "create-namespace", false,
		"create namespaces that the release uses and does not ship")
	flags.StringSlice("skip-check", nil, "code of a finding to leave out; repeatable")
}

func (a *app) addRollbackFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.request.RollbackOnFailure, "rollback-on-failure", false,
		"go back to the last good revision if the upgrade fails")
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

// requestFor returns the request that a release's settings ask for, without its objects.
func (a *app) requestFor(settings *viper.Viper) rollout.Request {
	request := a.request
	request.Timeout = settings.GetDuration("timeout")
	request.RollbackOnFailure = settings.GetBool("rollback-on-failure")
	options := &request.Options
	options.StateNamespace = settings.GetString("state-namespace")
	options.Strategy = cmp.Or(plan.Strategy(settings.GetString("strategy")), plan.InPlace)
	options.Force = settings.GetBool("force")
	options.Adopt = settings.GetBool("adopt")
	options.CreateNamespace = settings.GetBool("create-namespace")
	options.AllowMassPrune = settings.GetBool("allow-mass-prune")
	options.MigrateStorage = settings.GetBool("migrate-storage")
	return request
}

// setCheckOptions sets the options of the preflight checks, whose values can be wrong.
func setCheckOptions(options *plan.Options, settings *viper.Viper) error {
	// GetStringSlice would split a variable at spaces, and the flag splits at commas.
	var skipped []string
	if err := settings.UnmarshalKey("skip-check", &skipped); err != nil {
		return badInput("--skip-check: %w", err)
	}
	var codes []string
	for _, code := range check.Codes {
		codes = append(codes, string(code))
	}
	for _, code := range skipped {
		if !slices.Contains(codes, code) {
			return badInput("there is no check %q to skip; the nearest is %q", code, config.Nearest(code, codes))
		}
	}
	options.SkipChecks = skipped
	if text := settings.GetString("max-object-size"); text != "" {
		size, err := resource.ParseQuantity(text)
		if options.MaxObjectSize = int(size.Value()); err != nil || options.MaxObjectSize < 1 {
			return badInput("the largest object size must be a number of bytes such as 3Mi, not %q", text)
		}
	}
	return nil
}
