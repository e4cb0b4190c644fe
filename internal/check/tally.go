package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// What a finding shows is bounded, since a kind can have a million objects.
const (
	mostShown     = 5
	longestDetail = 200
)

// Tally counts affected objects, and keeps the details of the first few.
type Tally struct {
	seen    map[object.Ref]bool
	details map[object.Ref][]string
}

// Add notes what is wrong with an object. Without details it does nothing.
func (t *Tally) Add(ref object.Ref, details ...string) {
	if len(details) == 0 {
		return
	}
	if t.seen == nil {
		t.seen, t.details = map[object.Ref]bool{}, map[object.Ref][]string{}
	}
	if t.seen[ref] = true; len(t.details) < mostShown || t.details[ref] != nil {
		t.details[ref] = slices.Compact(slices.Sorted(slices.Values(append(t.details[ref], details...))))
	}
}

// findings returns a finding for each object that is shown. The last one counts the others.
func (t *Tally) findings(describe func(ref object.Ref, details string) Finding) (findings Findings) {
	for _, ref := range object.SortedRefs(t.details) {
		findings = append(findings, describe(ref, abridged(t.details[ref])))
	}
	if others := len(t.seen) - len(findings); others > 0 {
		findings[len(findings)-1].Message += fmt.Sprintf("; %d more objects are affected", others)
	}
	return findings
}

func abridged(details []string) string {
	shown := slices.Clone(details[:min(len(details), mostShown)])
	for i, detail := range shown {
		if len(detail) > longestDetail {
			shown[i] = strings.ToValidUTF8(detail[:longestDetail], "") + "…"
		}
	}
	if len(details) > len(shown) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(details)-len(shown))
	}
	return strings.Join(shown, ", ")
}
