package daemon

import (
	"context"
	"errors"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// shrinks reports whether a release has lost what a file loses when it is cut short: a key, an item or the end of a text.
// A daemon that has just started compares with the newest revision. The record may be nil.
func (s *settler) shrinks(ctx context.Context, wanted Wanted, rec *state.Record) bool {
	release := wanted.release()
	if old, known := s.accepted[release.Name]; known {
		return lacks(wanted.Overrides, old.Overrides) || lacks(valuesOf(wanted), valuesOf(old)) ||
			anyObjectLacks(release, old.release())
	}
	if rec == nil || rec.Latest() == nil || isLatest(release, rec) {
		return false
	}
	stored, err := s.stored(ctx, rec)
	return (err != nil && !errors.Is(err, state.ErrDamaged)) || anyObjectLacks(release, stored)
}

// isLatest reports whether a release has the objects of a record's newest revision.
func isLatest(release record.Release, rec *state.Record) bool {
	desired, _ := facts.Resolve(release, object.APIs{})
	return rec.Latest() != nil && facts.Digest(desired) == rec.Latest().Digest
}

func valuesOf(wanted Wanted) map[string]any {
	if wanted.Request.Chart == nil {
		return nil
	}
	return wanted.Request.Chart.Values()
}

func anyObjectLacks(release, before record.Release) bool {
	objects := release.Objects(object.APIs{})
	for ref, old := range before.Objects(object.APIs{}) {
		if o := objects[ref]; o != nil && lacks(o.Object, old.Object) {
			return true
		}
	}
	return false
}

// lacks reports whether a part of one decoded value is missing from a later one.
func lacks(now, before any) bool {
	switch typed := before.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, field := range typed {
			if lacks(fields[key], field) {
				return true
			}
		}
		return false
	case []any:
		items, _ := now.([]any)
		// Items may have moved, so only the end of the list is compared.
		return len(items) < len(typed) || (len(items) == len(typed) && len(items) > 0 && lacks(items[len(items)-1], typed[len(items)-1]))
	case string:
		if text, isText := now.(string); isText {
			return len(text) < len(typed) && strings.HasPrefix(typed, strings.TrimSuffix(text, "\n"))
		}
	}
	return now == nil && before != nil
}
