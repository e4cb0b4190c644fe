package daemon

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/source"
	"github.com/staged-installer/installer/internal/state"
)

// A half-written source is often valid, and looks like a smaller release.
const (
	// shortRest is how long a change must last before it is acted on.
	shortRest = time.Second
	// longRest is that for a change which drops something: a release, an object, a key or the end of a text.
	longRest = 10 * time.Second
	// longestWrite bounds the wait for a program that keeps a file open.
	longestWrite = 5 * time.Minute
)

var errChanging = fmt.Errorf("%w: it is still changing", source.ErrUnavailable)

// settler lets a change of the config through only once a later reading agrees with it.
type settler struct {
	// read returns false if a file changed meanwhile.
	read    func(context.Context) (Config, bool)
	records func(context.Context) (map[string]*state.Record, error)
	// stored returns the content of a record's newest revision.
	stored func(context.Context, *state.Record) (record.Release, error)
	// beingWritten returns a file in or below the paths that some program has open for writing, or "".
	beingWritten func(paths []string) string
	changed      <-chan struct{}
	waiting      func(cause string)
	// stalled is told when the wait may become a long one.
	stalled func()

	// accepted holds each release as it was last let through without an error.
	accepted map[string]Wanted
}

// settle returns the config to act on. In it, a release that is still changing is as it was before.
// Again means that a file has changed since, and unsettled that a source has without such a sign.
func (s *settler) settle(ctx context.Context, first Config) (config Config, again, unsettled bool) {
	rest := s.restFor(ctx, first)
	if rest == 0 {
		return first, false, false
	}
	second, current := first, s.rested(ctx, rest, first.Paths)
	if current {
		second, current = s.read(ctx)
	}
	if !current {
		second = first
	} else if second.Err != nil {
		return second, false, false
	}
	before, next := loadedOf(first), map[string]Wanted{}
	config = Config{Paths: second.Paths}
	keep := func(wanted Wanted) {
		name := wanted.Request.Release.Name
		if config.Releases = append(config.Releases, wanted); wanted.Err == nil {
			next[name] = wanted
		} else if old, known := s.accepted[name]; known {
			next[name] = old
		}
	}
	for _, wanted := range second.Releases {
		name := wanted.Request.Release.Name
		earlier, loaded := before[name]
		if wanted.Err == nil && (!current || !loaded || identityOf(earlier) != identityOf(wanted)) {
			old, known := s.accepted[name]
			if unsettled = true; known {
				wanted = old
			} else {
				wanted.Err = errChanging
			}
		}
		keep(wanted)
	}
	for _, name := range slices.Sorted(maps.Keys(s.accepted)) {
		if !lists(second, name) && (!current || lists(first, name)) {
			keep(s.accepted[name])
			unsettled = true
		}
	}
	s.accepted = next
	return config, !current, unsettled && current
}

// restFor returns how long a reading must stay as it is, or 0 if it holds nothing new to act on.
func (s *settler) restFor(ctx context.Context, config Config) time.Duration {
	if config.Err != nil {
		return 0
	}
	for name := range s.accepted {
		if !lists(config, name) {
			return longRest
		}
	}
	changed := loadedOf(config)
	maps.DeleteFunc(changed, func(name string, wanted Wanted) bool {
		old, known := s.accepted[name]
		return known && identityOf(old) == identityOf(wanted)
	})
	if len(changed) == 0 {
		return 0
	}
	records, err := s.records(ctx)
	for name, wanted := range changed {
		if err != nil || drops(wanted.release(), records[name]) || s.shrinks(ctx, wanted, records[name]) {
			return longRest
		}
	}
	return shortRest
}

// rested waits until no file has changed for that long and none is being written. It returns false if one changes.
func (s *settler) rested(ctx context.Context, rest time.Duration, paths []string) bool {
	if rest == longRest {
		s.waiting("it drops something, so it must first last for " + longRest.String())
	}
	told := ""
	for start := time.Now(); time.Since(start) < longestWrite; rest = shortRest {
		select {
		case <-ctx.Done():
			return false
		case <-s.changed:
			return false
		case <-time.After(rest):
		}
		file := s.beingWritten(paths)
		if file == "" {
			break
		} else if file != told {
			s.waiting(file + " is open for writing")
			s.stalled()
		}
		told = file
	}
	return true
}

func loadedOf(config Config) map[string]Wanted {
	loaded := map[string]Wanted{}
	for _, wanted := range config.Releases {
		if wanted.Err == nil {
			loaded[wanted.Request.Release.Name] = wanted
		}
	}
	return loaded
}

func lists(config Config, name string) bool {
	return slices.ContainsFunc(config.Releases, func(wanted Wanted) bool { return wanted.Request.Release.Name == name })
}

// drops reports whether a release lacks an object of its record, which may be nil.
func drops(release record.Release, rec *state.Record) bool {
	if rec == nil {
		return false
	}
	// Without the cluster's kinds, a cluster-scoped custom resource gets a namespace.
	shipped := map[object.Ref]bool{}
	for ref := range release.Objects(object.APIs{}) {
		shipped[ref], shipped[object.NewRef(ref.GroupKind(), "", ref.Name)] = true, true
	}
	return slices.ContainsFunc(object.SortedRefs(rec.Inventory), func(ref object.Ref) bool { return !shipped[ref] })
}
