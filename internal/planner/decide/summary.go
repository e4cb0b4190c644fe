package decide

import (
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// These are what people are told of the decisions, besides the plan's steps.

// Unchanged counts the objects that need no write.
func (d *Decisions) Unchanged() (count int) {
	for _, t := range d.Targets {
		if t.Action == "" && !d.Snapshot.Forbidden[t.Ref] {
			count++
		}
	}
	return count
}

// Drift returns the objects that someone changed, with the fields, or deleted, with none.
func (d *Decisions) Drift() map[object.Ref][]string {
	drift := map[object.Ref][]string{}
	for _, t := range d.Targets {
		if len(t.Drift) > 0 || t.Missing {
			drift[t.Ref] = t.Drift
		}
	}
	return drift
}

// Edits returns the hand edits that stay.
func (d *Decisions) Edits() (edits []record.Edit) {
	for _, t := range d.Targets {
		edits = append(edits, t.Write.HandEdits()...)
	}
	return edits
}

// Additions returns what others have added to the release's own workloads and roles.
func (d *Decisions) Additions() (additions []fields.Addition) {
	for _, t := range d.Targets {
		if t.Live != nil && !t.Write.Adopting && t.Sharing == Own && !d.Snapshot.Forbidden[t.Ref] {
			additions = append(additions, t.Write.Additions(t.StartsAnew())...)
		}
	}
	return additions
}
