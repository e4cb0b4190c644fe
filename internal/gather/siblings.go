package gather

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/source"
)

// Siblings are the releases of a request's config, between which objects may move.
type Siblings struct {
	// Loaded are by name. Each is a function, since a daemon keeps a chart's objects packed.
	Loaded map[string]func() record.Release
	// Load, which may be nil, returns those that are not loaded. It is called only if an object may be moving.
	Load func(context.Context, Reader) ([]record.Release, error)
}

// mayInclude reports whether a release can be one of the config's, without loading any.
func (s Siblings) mayInclude(name string) bool {
	return s.Load != nil || s.Loaded[name] != nil
}

// shipped returns what the other releases ship, or nil if that makes no difference to the plan.
func (s Siblings) shipped(ctx context.Context, r Reader, input facts.Input) (facts.Siblings, error) {
	drops, others := input.Drops(), input.OthersObjects()
	if !drops && len(others) == 0 {
		return nil, nil
	}
	var releases []record.Release
	for name, release := range s.Loaded {
		if name != input.Release.Name {
			releases = append(releases, release())
		}
	}
	notYetShared := func(d facts.Desired) bool { return input.History.Inventory[d.Ref].Digest != d.Digest }
	if s.Load != nil && (drops || slices.ContainsFunc(others, notYetShared)) {
		more, err := s.Load(ctx, r)
		// Without an owner's source, its object is only shared or refused. A prune could not be taken back.
		if err != nil && drops {
			err = fmt.Errorf("cannot tell whether what this release drops moves to another: %w", err)
			if !errors.Is(err, source.ErrUnavailable) {
				err = check.Refuse("%v", err)
			}
			return nil, err
		}
		releases = slices.Concat(releases, more)
	}
	shipped := facts.Siblings{}
	for _, release := range releases {
		if release.Name != input.Release.Name {
			shipped[release.Name] = release.Objects(input.Snapshot.APIs)
		}
	}
	return shipped, nil
}
