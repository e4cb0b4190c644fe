package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/rollout"
)

// offlineLoader returns the loader for a command that uses no cluster.
func (a *app) offlineLoader(flags load.Flags) *load.Loader {
	flags.Scope = a.scope
	namespace, _, _ := a.connection.ToRawKubeConfigLoader().Namespace()
	return &load.Loader{
		Flags: flags, Stdin: a.stdin, Report: a.report, ContextNamespace: namespace, Program: buildIdentity(),
	}
}

// loader connects only when it must. Partial is for a command that only shows its plan.
func (a *app) loader(flags load.Flags, partial bool) *load.Loader {
	loader := a.offlineLoader(flags)
	loader.Connect, loader.Partial = sync.OnceValues(a.connect), partial
	return loader
}

// prepare reads releases with one of the loader's methods, connects to their cluster, and renders the charts that run together.
func (a *app) prepare(
	ctx context.Context, loader *load.Loader, read func(context.Context) ([]rollout.ApplyRequest, error),
) (*rollout.Installer, []rollout.ApplyRequest, error) {
	installer, unconnected := loader.Connect()
	if unconnected == nil {
		installer.Reads = cluster.NewReads()
	}
	requests, err := read(ctx)
	if err = cmp.Or(err, unconnected); err != nil {
		return nil, nil, err
	}
	a.progress.NameReleases(len(requests) > 1)
	requests, err = installer.RenderAll(ctx, requests)
	return installer, requests, err
}

// installed returns the requests of a command that works on what is installed, and connects to their cluster.
func (a *app) installed(ctx context.Context, loader *load.Loader) (*rollout.Installer, []rollout.ApplyRequest, error) {
	requests, err := loader.Named(ctx)
	if err != nil {
		return nil, nil, err
	}
	a.progress.NameReleases(len(requests) > 1)
	installer, err := loader.Connect()
	return installer, requests, err
}

// takeName gives the flags the release that a command's first argument names.
func takeName(flags *load.Flags, args []string) error {
	switch {
	case len(args) == 0:
	case args[0] == "":
		return badInput("the release's name is empty, as from a variable that is not set")
	case flags.Name != "" && flags.Name != args[0]:
		return badInput("both the argument and --name give a release; give only one")
	default:
		flags.Name = args[0]
	}
	return nil
}

// reportUnlisted tells of releases that were taken out of the config file, and returns their names. They are never uninstalled for that.
func (a *app) reportUnlisted(ctx context.Context, flags load.Flags, installer *rollout.Installer, requests []rollout.ApplyRequest) []string {
	if !flags.HasConfig() || flags.Name != "" {
		return nil
	}
	// If the cluster cannot be read, the passes have said so.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var listed []string
	for _, request := range requests {
		listed = append(listed, request.Release.Name)
	}
	names, _ := installer.Reader().Unlisted(ctx, requests[0].Request, listed)
	for _, name := range names {
		a.notice(fmt.Sprintf("release %s is installed, and is not in %s, or is not enabled there; it stays until you run installer uninstall %[1]s", name, flags.ConfigNames()))
	}
	return names
}
