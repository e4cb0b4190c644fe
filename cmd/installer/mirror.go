package main

import (
	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/render"
)

func (a *app) mirrorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "mirror DIR",
		Short:   "Copy every remote source into a folder, for --mirror. Needs no cluster",
		Example: "  installer mirror -c installer.yaml ./mirror",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			installation, err := a.installation()
			if err != nil {
				return err
			}
			sources := installation.Sources()
			sources[0].ValuesFiles = append(sources[0].ValuesFiles, a.input.chart.values.Files...)
			loader := a.originLoader(installation)
			ctx, cancel := withDownloadTimeout(command.Context(), a.request)
			defer cancel()
			digests, err := loader.Copy(ctx, sources, args[0], render.Validate)
			if err != nil {
				return sourceError(err)
			}
			a.answer(func() { a.out.DigestsJSON(digests) }, func() { a.out.Digests(digests) })
			return nil
		},
	}
	a.addInputFlags(command)
	a.addOfflineFlags(command)
	return command
}
