package daemon

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// A field that was repaired this often within the window is given up for a while.
const (
	contestRepairs = 5
	contestWindow  = 10 * time.Minute
	contestTruce   = time.Hour
)

type field struct {
	object object.Ref
	path   string
}

// contest finds fields that another controller keeps rewriting.
type contest struct {
	config  string
	repairs map[field][]time.Time
	// given holds when each field was given up.
	given map[field]time.Time
}

// keepFor starts afresh if the config is another.
func (c *contest) keepFor(config string) {
	if c.config != config {
		*c = contest{config: config, repairs: map[field][]time.Time{}, given: map[field]time.Time{}}
	}
}

// note counts repairs, and returns the fields that are given up now.
func (c *contest) note(drift map[object.Ref][]string, now time.Time) []string {
	var given []string
	for _, ref := range object.SortedRefs(drift) {
		for _, path := range drift[ref] {
			f := field{ref, path}
			recent := slices.DeleteFunc(c.repairs[f], func(at time.Time) bool { return now.Sub(at) > contestWindow })
			if c.repairs[f] = append(recent, now); len(c.repairs[f]) >= contestRepairs {
				c.given[f], given = now, append(given, ref.String()+" "+path)
				delete(c.repairs, f)
			}
		}
	}
	return given
}

// fields returns what is given up at present.
func (c *contest) fields(now time.Time) map[object.Ref][]string {
	fields := map[object.Ref][]string{}
	for f, since := range c.given {
		if now.Sub(since) > contestTruce {
			delete(c.given, f)
		} else {
			fields[f.object] = append(fields[f.object], f.path)
		}
	}
	return fields
}
