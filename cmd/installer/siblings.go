package main

import (
	"context"
	"fmt"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

type releaseLoader func(context.Context, *rollout.Installer) ([]plan.Release, error)

// siblingLoader returns a function that loads the releases of a whole config which --name leaves out.
func (a *app) siblingLoader(whole config.Installation) releaseLoader {
	return func(ctx context.Context, installer *rollout.Installer) (releases []plan.Release, err error) {
		for _, release := range whole.Releases {
			if release.Name == a.input.name {
				continue
			}
			settings := a.settingsFor(&whole, release)
			request := a.requestFor(settings)
			err := a.loadRelease(ctx, settings, release, render.ValueFlags{}, &request)
			if err == nil {
				request, err = installer.Rendered(ctx, request)
			}
			if err != nil {
				return nil, fmt.Errorf("release %s: %w", release.Name, err)
			}
			releases = append(releases, request.Release)
		}
		return releases, nil
	}
}
