package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// ErrHeldBack marks the result of a release that was not tried, because one that it depends on failed.
var ErrHeldBack = errors.New("held back")

// InOrder runs a pass for each of the releases side by side, each after those that it depends on.
// A dependency that is not among them is taken as installed.
func InOrder(releases []record.Release, run func(n int) *Result) []*Result {
	results, done := make([]*Result, len(releases)), make([]chan struct{}, len(releases))
	for n := range done {
		done[n] = make(chan struct{})
	}
	var running sync.WaitGroup
	for n, release := range releases {
		running.Go(func() {
			defer close(done[n])
			for other, dependency := range releases {
				if !slices.Contains(release.DependsOn, dependency.Name) {
					continue
				}
				<-done[other]
				if results[other].Err != nil {
					results[n] = &Result{Release: release.Name, Err: fmt.Errorf("%w, because %s failed", ErrHeldBack, dependency.Name)}
					return
				}
			}
			results[n] = run(n)
		})
	}
	running.Wait()
	return results
}

// ApplyAll applies the releases of a config.
func (i *Installer) ApplyAll(ctx context.Context, requests []ApplyRequest) []*Result {
	loaded := byName(requests)
	return InOrder(releasesOf(requests), func(n int) *Result {
		request := requests[n]
		request.Siblings.Loaded = loaded
		return i.Apply(ctx, request)
	})
}

// PreviewAll plans releases, which are in the order of their dependencies, as if those were installed.
func (i *Installer) PreviewAll(ctx context.Context, requests []ApplyRequest) (previews []*Preview, err error) {
	loaded := byName(requests)
	for _, request := range requests {
		request.Siblings.Loaded, request.Assumed = loaded, dependenciesOf(request, requests)
		preview, err := i.Preview(ctx, request)
		if err != nil {
			return nil, err
		}
		previews = append(previews, preview)
	}
	return previews, nil
}

// rendersAtOnce bounds the memory of charts that are rendered side by side.
const rendersAtOnce = 4

// RenderAll renders the charts of releases that will run together, so that each knows what the others ship.
func (i *Installer) RenderAll(ctx context.Context, requests []ApplyRequest) ([]ApplyRequest, error) {
	if len(requests) == 1 {
		return requests, nil
	}
	requests = slices.Clone(requests)
	for _, level := range levelsOf(requests) {
		before, errs := slices.Clone(requests), make([]error, len(requests))
		var group errgroup.Group
		group.SetLimit(rendersAtOnce)
		for _, n := range level {
			group.Go(func() error {
				requests[n].Request, errs[n] = i.Reader().RenderedAhead(ctx, before[n].Request, dependenciesOf(before[n], before), before[n].Options.Adopt)
				return nil
			})
		}
		_ = group.Wait()
		if n := slices.IndexFunc(errs, func(err error) bool { return err != nil }); n >= 0 {
			return nil, fmt.Errorf("release %s: %w", before[n].Release.Name, errs[n])
		}
	}
	return requests, Collisions(requests)
}

// levelsOf groups the positions of requests, so that each comes in the level after its last dependency.
func levelsOf(requests []ApplyRequest) (levels [][]int) {
	after := map[string]int{}
	for n, request := range requests {
		level := 0
		for _, dependency := range request.Release.DependsOn {
			level = max(level, after[dependency])
		}
		if level == len(levels) {
			levels = append(levels, nil)
		}
		levels[level], after[request.Release.Name] = append(levels[level], n), level+1
	}
	return levels
}

func byName(requests []ApplyRequest) map[string]func() record.Release {
	loaded := map[string]func() record.Release{}
	for _, release := range releasesOf(requests) {
		loaded[release.Name] = func() record.Release { return release }
	}
	return loaded
}

func releasesOf(requests []ApplyRequest) (releases []record.Release) {
	for _, request := range requests {
		releases = append(releases, request.Release)
	}
	return releases
}

// dependenciesOf returns the releases that a request depends on, directly or not. Each request follows its dependencies.
func dependenciesOf(request ApplyRequest, requests []ApplyRequest) (releases []record.Release) {
	names := request.Release.DependsOn
	for _, other := range slices.Backward(requests) {
		if slices.Contains(names, other.Release.Name) {
			releases, names = slices.Insert(releases, 0, other.Release), slices.Concat(names, other.Release.DependsOn)
		}
	}
	return releases
}

// Collisions refuses releases that ship one object in two forms. Side by side, neither would see the other's.
func Collisions(requests []ApplyRequest) error {
	if len(requests) < 2 {
		return nil
	}
	var documents []object.Document
	for _, request := range requests {
		unnamed := request.Release
		unnamed.Name = ""
		desired, _ := facts.Resolve(unnamed, object.APIs{})
		for _, d := range desired {
			if !d.Ref.Is(object.Namespace) && !d.Hook {
				documents = append(documents, object.Document{Object: d.Object,
					Origin: d.Origin + " (release " + request.Release.Name + ")"})
			}
		}
	}
	if _, conflicts := object.Distinct(documents); len(conflicts) > 0 {
		return check.Refuse("%v", object.JoinErrors(conflicts))
	}
	return nil
}
