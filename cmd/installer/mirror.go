package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/render"
)

type mirrorOptions struct{ load.Flags }

func (a *app) mirrorCommand() *cobra.Command {
	var options mirrorOptions
	command := &cobra.Command{
		Use:         "mirror DIR",
		Short:       "Copy every remote source into a folder, for --mirror. Needs no cluster",
		Example:     "  installer mirror -c installer.yaml ./mirror",
		Args:        cobra.ExactArgs(1),
		Annotations: map[string]string{ignores: onlyDownloads},
		RunE: func(command *cobra.Command, args []string) error {
			return a.mirror(command.Context(), options, args[0])
		},
	}
	addSourceFlags(command, &options.Flags)
	return command
}

func (a *app) mirror(ctx context.Context, options mirrorOptions, dir string) error {
	if err := a.typed.refuse("on mirror without -c", "name"); err != nil && !options.HasConfig() {
		return err
	}
	loader := a.offlineLoader(options.Flags)
	installation, err := loader.Installation(ctx)
	if err != nil {
		return err
	}
	sources := installation.Sources()
	sources[0].ValuesFiles = append(sources[0].ValuesFiles, options.Chart.Values.Files...)
	for _, from := range installation.Sources() {
		dependencies, err := render.RemoteDependencies(from)
		if err != nil {
			return load.SourceError(err)
		}
		sources = append(sources, dependencies...)
	}
	ctx, cancel := load.WithDownloadTimeout(ctx, loader.Timeout)
	defer cancel()
	digests, err := loader.Origins().Copy(ctx, sources, dir, render.Validate)
	if err == nil {
		a.answer(func() { a.out.DigestsJSON(digests) }, func() { a.out.Digests(digests) })
	}
	return load.SourceError(err)
}
