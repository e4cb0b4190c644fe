package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/plan"
)

// Each function here binds a group of flags to a command's own options.

func addConfigFlags(command *cobra.Command, to *load.Flags) {
	flags := command.Flags()
	flags.StringArrayVarP(&to.Configs, "config", "c", nil, "installer.yaml; repeatable, and later files are laid over earlier ones")
	flags.StringVar(&to.Name, "name", "", "name of the release; with -c, the one release to work on")
}

func addMirrorFlag(command *cobra.Command, to *load.Flags) {
	command.Flags().StringVar(&to.Mirror, "mirror", "", "folder or URL, made by installer mirror, to read remote sources from")
}

// addSourceFlags adds the flags that say which bytes are read.
func addSourceFlags(command *cobra.Command, to *load.Flags) {
	flags := command.Flags()
	flags.StringArrayVarP(&to.Sources, "filename", "f", nil,
		"source: file, folder, chart, REPO/CHART, URL, oci:// address, NAME@VERSION, or - for stdin; repeatable")
	addConfigFlags(command, to)
	addMirrorFlag(command, to)
	flags.StringVar(&to.Chart.Repo, "repo", "", "chart repository in which -f names a chart")
	flags.StringVar(&to.Chart.Version, "chart-version", "", "version of the chart, or a range (default: the latest stable one)")
	flags.StringSliceVar(&to.Chart.Values.Files, "values", nil, "file or URL with values for the chart; repeatable")
}

// addInputFlags adds to addSourceFlags those that say what the bytes become.
func addInputFlags(command *cobra.Command, to *load.Flags) {
	flags := command.Flags()
	addSourceFlags(command, to)
	flags.StringArrayVar(&to.Chart.Values.Set, "set", nil, "PATH=VALUE for the chart, as in Helm; repeatable")
	flags.StringArrayVar(&to.Chart.Values.SetString, "set-string", nil, "like --set, but the value is always text")
	flags.StringArrayVar(&to.Chart.Values.SetJSON, "set-json", nil, "like --set, but the value is JSON")
	flags.StringArrayVar(&to.Chart.Values.SetFile, "set-file", nil, "PATH=FILE: like --set, but the value is the file's text")
	addSwitch(flags, &to.Chart.SkipCRDs, "skip-crds", "leave out the chart's crds/ folders")
	flags.StringVar(&to.ReleaseName, "release-name", "", "name that the chart and Helm's record have (default: that of the release)")
	addSwitch(flags, &to.HighAvailability, "high-availability", "replicate what serves webhooks; =false only loosens budgets that block a drain")
}

// addOfflineFlags is for commands that render a chart without a cluster.
func addOfflineFlags(command *cobra.Command, to *load.Flags) {
	flags, cluster := command.Flags(), &to.Chart.Offline
	flags.StringVar(&cluster.Version, "kube-version", "", "Kubernetes version that a chart sees (default: that of Helm's library)")
	flags.StringSliceVar(&cluster.APIVersions, "api-versions", nil, "GROUP/VERSION or GROUP/VERSION/KIND that a chart sees; repeatable")
}

// addUpgradeFlags adds the flags that change what a pass does, and so also what plan shows.
func addUpgradeFlags(command *cobra.Command, to *load.Flags) {
	to.Upgrade = &load.UpgradeFlags{}
	flags, upgrade := command.Flags(), to.Upgrade
	flags.Var((*strategyFlag)(&upgrade.Strategy), "strategy", "how to upgrade: in-place or replace (default in-place)")
	addSwitch(flags, &upgrade.Force, "force", "with --strategy replace, replace an unchanged revision too")
	addSwitch(flags, &upgrade.Adopt, "adopt", "end the other tool's hold: retire Helm's record, and remove a stopped operator's owner references")
	addSwitch(flags, &upgrade.MigrateStorage, "migrate-storage", "rewrite objects that are stored in a CRD version which the release drops")
	addNamespaceSwitch(command, to)
	addSkipFlag(command, to)
	flags.StringVar(&to.MaxObjectSize, "max-object-size", "", "size limit of the cluster's etcd, if it is not 1.5Mi")
}

// addPassFlags is for commands that plan an upgrade from a source.
func addPassFlags(command *cobra.Command, to *load.Flags) {
	addInputFlags(command, to)
	addUpgradeFlags(command, to)
	addSwitch(command.Flags(), &to.Upgrade.AllowMassPrune, "allow-mass-prune", "allow a prune of more than half of the release")
}

func addNamespaceSwitch(command *cobra.Command, to *load.Flags) {
	addSwitch(command.Flags(), &to.CreateNamespace, "create-namespace", "create namespaces that the release uses and does not ship")
}

func addSkipFlag(command *cobra.Command, to *load.Flags) {
	command.Flags().StringSliceVar(&to.SkipChecks, "skip-check", nil, "code of a finding to leave out; repeatable")
}

func addRollbackFlag(command *cobra.Command, to *load.Flags) {
	addSwitch(command.Flags(), &to.Upgrade.RollbackOnFailure, "rollback-on-failure",
		"go back to the last good revision after any failure, or with =false after none (default: only if a webhook has gone down)")
}

// addSwitch adds a boolean flag that leaves its target nil unless it is given, so that the config file can decide.
func addSwitch(flags *pflag.FlagSet, to **bool, name, usage string) {
	flags.BoolFunc(name, usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		*to = &on
		return err
	})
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

// addRegenerateFlag is not for a daemon, which would draw the value anew in every pass.
func addRegenerateFlag(command *cobra.Command, to *load.Flags) {
	command.Flags().StringArrayVar(&to.Chart.Values.Regenerate, "regenerate", nil,
		"draw a chart's generated value anew: Secret/NAMESPACE/NAME:KEY, with :ITEM for one of a list; repeatable")
}
