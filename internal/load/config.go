package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

// selection is a config with the releases that the command is for, and those that --name leaves out.
type selection struct {
	*config.Installation
	others []config.Release
}

// Installation returns the config file's content, or the same for -f. It reads no source.
func (l *Loader) Installation(ctx context.Context) (*config.Installation, error) {
	selected, err := l.selection(ctx)
	return selected.Installation, err
}

func (l *Loader) selection(ctx context.Context) (selected selection, err error) {
	if selected, err = l.readConfig(); err == nil {
		err = l.checkCluster(ctx, selected.Installation)
	}
	return selected, err
}

func (l *Loader) readConfig() (selected selection, err error) {
	if err := l.Check(false); err != nil {
		return selected, err
	}
	if l.HasConfig() {
		selected, err = l.readFiles()
	} else {
		selected.Installation, err = l.installationOfFlags()
	}
	if err != nil {
		return selected, BadInput{err}
	}
	return selected, l.applyChartFlags(selected.Installation)
}

func (l *Loader) readFiles() (selected selection, err error) {
	if selected.Installation, err = source.ReadConfig(l.Stdin, l.Configs...); err != nil {
		return selected, err
	}
	switch leftOut := selected.LeaveOut(); {
	case slices.Contains(leftOut, l.Name):
		return selected, fmt.Errorf("%s leaves release %s out, with enabled: false", l.ConfigNames(), l.Name)
	case len(selected.Releases) == 0:
		return selected, fmt.Errorf("%s leaves every release out, with enabled: false; enable at least one", l.ConfigNames())
	case l.Name != "":
		err = selected.narrow(l.Name, l.ConfigNames())
	}
	return selected, err
}

func (l *Loader) installationOfFlags() (*config.Installation, error) {
	release := config.Release{Name: cmp.Or(l.Name, source.CatalogueName(l.Sources[0]))}
	for _, ref := range l.Sources {
		from, err := source.OfArgument(ref)
		if err != nil {
			return nil, err
		}
		release.Sources = append(release.Sources, from)
	}
	return &config.Installation{Releases: []config.Release{release}}, nil
}

func (s *selection) narrow(name, files string) error {
	var names []string
	for _, release := range s.Releases {
		names = append(names, release.Name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		return badInput("%s has no release %s; the nearest name is %q", files, name, config.Nearest(name, names))
	}
	s.others, s.Releases = slices.Concat(s.Releases[:at], s.Releases[at+1:]), s.Releases[at:at+1]
	return nil
}

// applyChartFlags gives the flags to the one release's chart. Among several sources, that is the one with a chart's keys,
// or the first that may be one.
func (f Flags) applyChartFlags(installation *config.Installation) error {
	chart := f.Chart
	if chart.Repo == "" && chart.Version == "" && !chart.Values.Given() && f.ReleaseName == "" && chart.SkipCRDs == nil {
		return nil
	}
	if len(installation.Releases) > 1 {
		return badInput("the config has several releases; say with --name which one the chart's flags are for")
	}
	sources := installation.Releases[0].Sources
	at := max(slices.IndexFunc(sources, render.MayBeChart), 0)
	if chart.Repo != "" {
		at = max(slices.IndexFunc(sources, func(from config.Source) bool { return !source.IsManifestName(from.Ref) }), 0)
	}
	for i, from := range sources {
		if from.HasChartKeys() {
			at = i
		}
	}
	sources[at].Repo, sources[at].Version = cmp.Or(chart.Repo, sources[at].Repo), cmp.Or(chart.Version, sources[at].Version)
	sources[at].SkipCRDs = ptr.Deref(chart.SkipCRDs, sources[at].SkipCRDs)
	return nil
}

// checkCluster refuses a config that is bound to another cluster. No flag leaves it out.
// It asks only once, so that an API server's restart does not make a daemon's config invalid.
func (l *Loader) checkCluster(ctx context.Context, installation *config.Installation) error {
	if installation.Cluster == "" || l.Connect == nil {
		return nil
	}
	if l.clusterID == "" {
		installer, err := l.Connect()
		if err != nil {
			return err
		}
		if l.clusterID, err = installer.Reader().ClusterID(ctx, l.Timeout); err != nil {
			return fmt.Errorf("%s: cluster cannot be checked: %w", installation.PlaceOf("cluster"), err)
		}
	}
	if !strings.EqualFold(installation.Cluster, l.clusterID) {
		return badInput("wrong-cluster: %s is for cluster %s, and this is cluster %s; "+
			"choose the right one with --context or --kubeconfig, or correct the key if the cluster was made anew",
			installation.PlaceOf("cluster"), installation.Cluster, l.clusterID)
	}
	return nil
}
