package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

type pinOptions struct {
	load.Flags
	onlyCheck bool
}

func (a *app) pinCommand() *cobra.Command {
	var options pinOptions
	command := &cobra.Command{
		Use:         "pin",
		Short:       "Write the sha256 of each remote source into the config. Needs no cluster",
		Example:     "  installer pin -c installer.yaml\n  installer pin -c installer.yaml -c production.yaml --check",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{ignores: onlyDownloads},
		RunE:        func(command *cobra.Command, _ []string) error { return a.pin(command.Context(), options) },
	}
	addConfigFlags(command, &options.Flags)
	addMirrorFlag(command, &options.Flags)
	command.Flags().BoolVar(&options.onlyCheck, "check", false, "change nothing, and exit with 3 if a pin is missing or stale")
	return command
}

func (a *app) pin(ctx context.Context, options pinOptions) error {
	switch {
	case !options.HasConfig():
		return badInput("give the config file to pin with -c")
	case !options.onlyCheck && slices.Contains(options.Configs, "-"):
		return badInput("pin writes into its config, so that cannot be stdin; give a file, or add --check")
	}
	loader := a.offlineLoader(options.Flags)
	installation, err := loader.Installation(ctx)
	if err != nil {
		return err
	}
	pins, err := checkPins(ctx, loader, installation)
	if err != nil {
		return load.SourceError(err)
	}
	var written []string
	if !options.onlyCheck {
		if written, err = writePins(installation, pins); err != nil {
			return err
		}
	}
	a.answer(func() { a.out.PinsJSON(pins, written) }, func() { a.out.Pins(pins, written) })
	if options.onlyCheck && slices.ContainsFunc(pins, func(pin source.Pin) bool { return pin.State != source.PinCurrent }) {
		return exitError{code: exitProblem}
	}
	return nil
}

func checkPins(ctx context.Context, loader *load.Loader, installation *config.Installation) ([]source.Pin, error) {
	remote := slices.DeleteFunc(installation.Sources(), func(from config.Source) bool {
		dependencies, err := render.RemoteDependencies(from) // The pin's check reports the error.
		return !source.IsRemote(from) && len(dependencies) == 0 && err == nil
	})
	origins := loader.Origins()
	ctx, cancel := load.WithDownloadTimeout(ctx, loader.Timeout)
	defer cancel()
	pins, errs := make([]source.Pin, len(remote)), make([]error, len(remote))
	var downloads errgroup.Group
	downloads.SetLimit(4)
	for n, from := range remote {
		downloads.Go(func() error {
			if source.IsRemote(from) {
				pins[n], errs[n] = origins.CheckPin(ctx, from, render.Validate)
			} else {
				pins[n], errs[n] = source.CheckPinWith(from, func(from config.Source) (string, error) { return render.Reader{Loader: origins}.SumOfFolder(ctx, from) })
			}
			return nil
		})
	}
	_ = downloads.Wait() // Each error is in errs.
	return pins, source.JoinErrors(errs)
}

// writePins writes nothing unless every source can be pinned.
func writePins(installation *config.Installation, pins []source.Pin) (written []string, err error) {
	var obstacles []error
	for _, pin := range pins {
		if pin.Obstacle != "" {
			obstacles = append(obstacles, fmt.Errorf("%s: %s cannot be pinned: %s", pin.Place, pin.Source, pin.Obstacle))
		}
	}
	if len(obstacles) > 0 {
		return nil, exitError{exitBadInput, errors.Join(obstacles...)}
	}
	files, err := source.PinnedFiles(installation, pins)
	if err != nil {
		return nil, exitError{exitBadInput, err}
	}
	for _, file := range files {
		if err := source.Rewrite(file); err != nil {
			return nil, fmt.Errorf("writing %s: %w", file.Name, err)
		}
		written = append(written, file.Name)
	}
	return written, nil
}
