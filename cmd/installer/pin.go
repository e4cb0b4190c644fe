package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

func (a *app) pinCommand() *cobra.Command {
	var onlyCheck bool
	command := &cobra.Command{
		Use:     "pin",
		Short:   "Write the sha256 of each remote source into the config. Needs no cluster",
		Example: "  installer pin -c installer.yaml\n  installer pin -c installer.yaml -c production.yaml --check",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.pin(command.Context(), onlyCheck) },
	}
	a.addConfigFlags(command)
	command.Flags().BoolVar(&onlyCheck, "check", false, "change nothing, and exit with 3 if a pin is missing or stale")
	return command
}

func (a *app) pin(ctx context.Context, onlyCheck bool) error {
	switch {
	case !a.input.hasConfig():
		return badInput("give the config file to pin with -c")
	case !onlyCheck && slices.Contains(a.input.configs, "-"):
		return badInput("pin writes into its config, so that cannot be stdin; give a file, or add --check")
	}
	installation, err := a.installation()
	if err != nil {
		return err
	}
	pins, err := a.checkPins(ctx, installation)
	if err != nil {
		return sourceError(err)
	}
	var written []string
	if !onlyCheck {
		if written, err = writePins(installation, pins); err != nil {
			return err
		}
	}
	a.answer(func() { a.out.PinsJSON(pins, written) }, func() { a.out.Pins(pins, written) })
	if onlyCheck && slices.ContainsFunc(pins, func(pin source.Pin) bool { return pin.State != source.PinCurrent }) {
		return exitError{code: exitProblem}
	}
	return nil
}

func (a *app) checkPins(ctx context.Context, installation *config.Installation) ([]source.Pin, error) {
	remote := slices.DeleteFunc(installation.Sources(), func(from config.Source) bool { return !source.IsRemote(from) })
	loader := a.originLoader(installation)
	ctx, cancel := withDownloadTimeout(ctx, a.request)
	defer cancel()
	pins, errs := make([]source.Pin, len(remote)), make([]error, len(remote))
	var downloads errgroup.Group
	downloads.SetLimit(4)
	for n, from := range remote {
		downloads.Go(func() error {
			pins[n], errs[n] = loader.CheckPin(ctx, from, render.Validate)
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
