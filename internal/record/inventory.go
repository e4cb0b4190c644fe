package record

import (
	"github.com/staged-installer/installer/internal/object"
)

// Entry is one object of a release's inventory.
type Entry struct {
	object.Ref
	// Digest is that of the content last applied.
	Digest string `json:"digest,omitempty"`
	// Pending means that a write was planned and not confirmed, or that a Job has not yet succeeded.
	Pending bool `json:"pending,omitempty"`
	// FromHelm marks an object that only Helm's revision had, and that is yet to be pruned.
	FromHelm bool `json:"fromHelm,omitempty"`
}
