package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/render"
)

// chartFlags choose a chart and its values.
type chartFlags struct {
	repo, version string
	values        render.ValueFlags
	// offline stands in for the cluster in commands that have none.
	offline render.Cluster
}

func (a *app) addChartFlags(command *cobra.Command) {
	flags, chart := command.Flags(), &a.input.chart
	flags.StringVar(&chart.repo, "repo", "", "chart repository in which -f names a chart")
	flags.StringVar(&chart.version, "chart-version", "", "version of the chart, or a range (default: the latest stable one)")
	flags.StringSliceVar(&chart.values.Files, "values", nil, "file or URL with values for the chart; repeatable")
	flags.StringArrayVar(&chart.values.Set, "set", nil, "PATH=VALUE for the chart, as in Helm; repeatable")
	flags.StringArrayVar(&chart.values.SetString, "set-string", nil, "like --set, but the value is always text")
}

// addOfflineFlags is for commands that render a chart without a cluster.
func (a *app) addOfflineFlags(command *cobra.Command) {
	flags, cluster := command.Flags(), &a.input.chart.offline
	flags.StringVar(&cluster.Version, "kube-version", "", "Kubernetes version that a chart sees (default: that of Helm's library)")
	flags.StringSliceVar(&cluster.APIVersions, "api-versions", nil, "GROUP/VERSION or GROUP/VERSION/KIND that a chart sees; repeatable")
}

func (f chartFlags) withoutCluster() render.Cluster {
	f.offline.Now = time.Now()
	return f.offline
}

// applyTo gives the flags to the one release's chart. Among several sources, that is the one with a chart's keys, or the first.
func (f chartFlags) applyTo(installation *config.Installation) error {
	if f.repo == "" && f.version == "" && !f.values.Given() {
		return nil
	}
	if len(installation.Releases) > 1 {
		return badInput("the config has several releases; say with --name which one the chart's flags are for")
	}
	sources, at := installation.Releases[0].Sources, 0
	for i, from := range sources {
		if from.HasChartKeys() {
			at = i
		}
	}
	sources[at].Repo, sources[at].Version = cmp.Or(f.repo, sources[at].Repo), cmp.Or(f.version, sources[at].Version)
	return nil
}
