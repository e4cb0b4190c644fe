package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// awaitedServers holds for each dead server the others whose webhooks are in its way.
type awaitedServers = map[object.Ref][]object.Ref

// isHopeless is false for a repair whose only obstacle may be another's webhook.
func (r Repair) isHopeless() bool {
	_, isIncurable := errors.AsType[check.Incurable](r.Err)
	mayAwaitAnother := isIncurable && r.Preview != nil && r.Servers[0].Cure == check.Act
	return r.Err != nil && !mayAwaitAnother
}

// withoutThoseThatWait gives up a repair whose server is seen to wait for one that cannot be cured.
func withoutThoseThatWait(repairs []Repair) []Repair {
	result := slices.Clone(repairs)
	for n, repair := range repairs {
		for _, other := range repairs {
			blocker := other.Servers[0]
			if !repair.isHopeless() && other.isHopeless() && repair.Servers[0].WaitsFor == blocker.Service {
				result[n].Preview = nil
				result[n].Err = fmt.Errorf("%s waits for another server, and %w", repair.Servers[0].Service, check.Incurable{Service: blocker.Service, Cause: blocker.Cause})
			}
		}
	}
	return result
}

// joined makes one repair of those that are of one release, or whose servers are in each other's way.
func (s searching) joined(ctx context.Context, repairs []Repair, awaited awaitedServers) (result []Repair) {
	belongTogether := func(a, b Repair) bool {
		x, y := a.Servers[0], b.Servers[0]
		return a.Request.Release.Name == b.Request.Release.Name || (x.Release != "" && x.Release == y.Release) ||
			slices.Contains(awaited[x.Service], y.Service) || slices.Contains(awaited[y.Service], x.Service)
	}
	for len(repairs) > 0 {
		group := []Repair{repairs[0]}
		repairs = repairs[1:]
		for n := 0; n < len(group) && !group[0].isHopeless(); n++ {
			repairs = slices.DeleteFunc(repairs, func(other Repair) bool {
				joins := !other.isHopeless() && belongTogether(group[n], other)
				if joins {
					group = append(group, other)
				}
				return joins
			})
		}
		result = append(result, s.join(ctx, group))
	}
	return result
}

// join takes from each source only if that has something to bring back.
func (s searching) join(ctx context.Context, group []Repair) Repair {
	var servers []DeadServer
	for _, repair := range group {
		servers = append(servers, repair.Servers...)
	}
	first := group[0]
	if !slices.ContainsFunc(group, func(other Repair) bool {
		return other.Source != first.Source || other.Request.Release.Name != first.Request.Release.Name
	}) {
		first.Servers = servers
		return first
	}
	release := record.Release{Name: nameFor(servers...), Namespace: first.Request.Release.Namespace}
	for _, repair := range group {
		part := repair.Request.Release
		if !repair.restores() {
			part = s.liveRelease(ctx, repair.Servers[0])
		}
		release = withDocuments(release, s.placed(part)...)
		release.Sources = object.Unique(slices.Concat(release.Sources, part.Sources))
	}
	return s.previewed(ctx, s.requestFor(release), servers...)
}
