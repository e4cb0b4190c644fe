package main

import (
	"github.com/spf13/cobra"

	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/render"
)

type imagesOptions struct{ load.Flags }

func (a *app) imagesCommand() *cobra.Command {
	var options imagesOptions
	command := &cobra.Command{
		Use:         "images",
		Short:       "List the images that the releases name, also in arguments and ConfigMaps. Needs no cluster",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: rendersOffline + " high-availability skip-crds"},
		RunE: func(command *cobra.Command, _ []string) error {
			requests, err := a.offlineLoader(options.Flags).Releases(command.Context())
			if err != nil {
				return err
			}
			var documents []object.Document
			for _, request := range requests {
				documents = append(documents, request.Release.Documents...)
			}
			images := render.Images(documents)
			a.answer(func() { a.out.ImagesJSON(images) }, func() {
				for _, image := range images {
					a.out.Line("%s", image)
				}
			})
			return nil
		},
	}
	addInputFlags(command, &options.Flags)
	addOfflineFlags(command, &options.Flags)
	return command
}
