package main

import (
	"context"
	"errors"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/importer"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
	"github.com/staged-installer/installer/internal/rollout"
)

type importOptions struct{ dir string }

func (a *app) importCommand() *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use:     "import",
		Short:   "Write a config for the cluster's Helm, Flux and Argo CD chart releases. Writes nothing to the cluster",
		Example: "  installer import --to platform\n  installer apply -c platform/installer.yaml --adopt",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.importReleases(command.Context(), options) },
	}
	command.Flags().StringVar(&options.dir, "to", "", "folder for installer.yaml and the values; no file in it is overwritten")
	return command
}

func (a *app) importReleases(ctx context.Context, options importOptions) error {
	if options.dir == "" {
		return badInput("give the folder to write into with --to")
	} else if err := importer.CheckFree(options.dir); err != nil {
		return exitError{exitBadInput, err}
	}
	loader := a.loader(load.Flags{}, true)
	releases, err := a.findReleases(ctx, loader)
	if err != nil {
		return err
	} else if len(releases) == 0 {
		return badInput("no chart release of Helm, Flux or Argo CD was found; check --context and --namespace")
	}
	files := importer.Files(releases, a.scope.StateNamespace)
	if err := importer.Write(options.dir, files); errors.Is(err, importer.ErrExists) {
		return exitError{exitBadInput, err}
	} else if err != nil {
		return err
	}
	imported := report.Imported{Config: filepath.Join(options.dir, importer.ConfigName)}
	for _, file := range files {
		if file.IsPrivate && path.Ext(file.Name) == ".yaml" {
			imported.SecretFiles = append(imported.SecretFiles, filepath.Join(options.dir, file.Name))
		}
	}
	a.progress.NameReleases(true)
	loader.Configs = []string{imported.Config}
	for _, release := range releases {
		imported.Releases = append(imported.Releases, release.Judge(func(name string) (*rollout.Preview, error) { return previewOne(ctx, *loader, name) }))
	}
	a.answer(func() { a.out.ImportedJSON(imported) }, func() { a.out.Imported(imported) })
	return context.Cause(ctx)
}

func (a *app) findReleases(ctx context.Context, loader *load.Loader) ([]*importer.Release, error) {
	installer, err := loader.Connect()
	if err != nil {
		return nil, err
	}
	ctx, cancel := load.WithDownloadTimeout(ctx, loader.Timeout)
	defer cancel()
	return importer.Importer{
		Client: installer.Client, Sources: loader.Origins(), Namespace: loader.Namespace, Notice: func(text string) { a.notice(text) },
	}.Releases(ctx)
}

// previewOne plans a release by itself, so that another's fault does not hide its result.
func previewOne(ctx context.Context, loader load.Loader, name string) (*rollout.Preview, error) {
	loader.Name = name
	requests, err := loader.Releases(ctx)
	if err != nil {
		return nil, err
	}
	installer, _ := loader.Connect() // It has connected before.
	return installer.Preview(ctx, requests[0])
}
