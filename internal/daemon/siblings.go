package daemon

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/record"
)

// introduce tells each release of the others, so that an object can move between them.
func introduce(releases []Wanted) {
	loaded := map[string]func() record.Release{}
	var unknown func(context.Context, gather.Reader) ([]record.Release, error)
	for _, wanted := range releases {
		if wanted.Err == nil && (wanted.packed != nil || len(wanted.Request.Release.Documents) > 0) {
			loaded[wanted.Request.Release.Name] = wanted.release
			continue
		}
		// A refusal keeps the last revision in force.
		refusal := check.Refusal{Reason: "release " + wanted.Request.Release.Name + " cannot be read"}
		unknown = func(context.Context, gather.Reader) ([]record.Release, error) { return nil, refusal }
	}
	for n := range releases {
		siblings := &releases[n].Request.Siblings
		if siblings.Loaded = loaded; unknown != nil {
			siblings.Load = unknown
		}
	}
}
