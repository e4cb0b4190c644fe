package main

import (
	"context"
	"fmt"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/plan"
)

type releaseLoader func(context.Context) ([]plan.Release, error)

// siblingLoader returns a function that loads the releases of a whole config which --name leaves out.
func (a *app) siblingLoader(whole config.Installation) releaseLoader {
	return func(ctx context.Context) (releases []plan.Release, err error) {
		for _, release := range whole.Releases {
			if release.Name == a.input.name {
				continue
			}
			settings := a.settingsFor(&whole, release)
			request := a.requestFor(settings)
			if err := a.loadRelease(ctx, settings, release, &request); err != nil {
				return nil, fmt.Errorf("release %s: %w", release.Name, err)
			}
			releases = append(releases, request.Release)
		}
		return releases, nil
	}
}
