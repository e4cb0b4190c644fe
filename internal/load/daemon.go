package load

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/daemon"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

// DaemonSettings returns what is fixed for the life of a daemon. A config that cannot be read yet is no reason not to start.
func (l *Loader) DaemonSettings(ctx context.Context) (settings daemon.Settings, err error) {
	if settings.Defaults, err = l.request(&config.Installation{}, config.Release{}); err != nil {
		return settings, err
	}
	settings.Defaults.Release = record.Release{}
	if selected, err := l.readConfig(); err == nil {
		// The election writes too, so this cannot wait for the first pass.
		if err := l.checkCluster(ctx, selected.Installation); err != nil {
			return settings, err
		}
		// The leader's Lease is in the state namespace.
		settings.Defaults.StateNamespace = l.stateNamespace(selected.Installation)
	}
	// A file's force would replace the release on every pass.
	l.Upgrade.Force = new(false)
	settings.Load, settings.Paths = l.forDaemon, l.namedPaths()
	return settings, nil
}

// forDaemon keeps each release's failure to itself.
func (l *Loader) forDaemon(ctx context.Context) (config daemon.Config) {
	config.Paths = l.namedPaths()
	selected, err := l.selection(ctx)
	if config.Err = err; err != nil {
		return config
	}
	for _, release := range selected.Releases {
		wanted := daemon.Wanted{Overrides: release.OverridesTree()}
		wanted.Request, wanted.Err = l.one(ctx, selected.Installation, release, l.Chart.Values)
		wanted.Request.Siblings.Load = l.siblingLoader(selected)
		config.Releases = append(config.Releases, wanted)
		for _, from := range release.Sources {
			config.Paths = slices.Concat(config.Paths, localPaths(from.ValuesFiles...), render.PathsOf(from))
		}
	}
	return config
}

func (l *Loader) namedPaths() []string {
	return localPaths(slices.Concat(l.Configs, l.Sources, l.Chart.Values.Files, l.Chart.Values.FilesToSet())...)
}

func localPaths(refs ...string) []string {
	return slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return ref == "" || !source.IsLocal(ref) })
}
