package main

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

// recallTimeout is how long a cluster that does not answer may hold up the report of bad input.
const recallTimeout = time.Second

// recall looks for the stored revisions of input that has not changed.
type recall struct {
	start    func(rollout.Request) <-chan plan.Release
	timedOut bool
}

// find also starts the release's reads, which then overlap its decoding. A nil recall finds nothing.
func (r *recall) find(request rollout.Request) (release plan.Release, found bool) {
	if r == nil || r.timedOut {
		return release, false
	}
	recalled := r.start(request)
	if request.Release.InputDigest == "" {
		return release, false
	}
	select {
	case release, found = <-recalled:
	case <-time.After(recallTimeout):
		r.timedOut = true
	}
	return release, found
}

// buildIdentity changes with the program's source and libraries, since another build may decode the same input differently.
var buildIdentity = sync.OnceValue(func() string {
	identity := versionLine()
	if info, known := debug.ReadBuildInfo(); known {
		identity += info.Main.Sum
		for _, dependency := range info.Deps {
			identity += dependency.Sum
		}
	}
	return identity
})
