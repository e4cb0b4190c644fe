package record

import (
	"strings"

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
	FromHelm bool   `json:"fromHelm,omitempty"`
	Stored   Stored `json:"stored,omitzero"`
}

// Stored is how an object's last write has made it differ from what was shipped. None of that is drift.
type Stored struct {
	// Rewritten has a digest for each field that the server or its admission has changed. It is "" where that is unknown.
	Rewritten Digests `json:"rewritten,omitempty"`
	// Added has a digest for each term that others had added to a selector or a list, and that was sent along.
	Added Digests `json:"added,omitempty"`
	// Versions is the digest of a CRD's versions, with their schemas.
	Versions string `json:"versions,omitempty"`
}

// Digests is a set of short digests, with a space between them.
type Digests string

// None is the set that is known to be empty.
const None Digests = "-"

// Has reports whether the set has a digest.
func (d Digests) Has(digest string) bool { return strings.Contains(string(d), digest) }

// With returns the set with one more digest.
func (d Digests) With(digest string) Digests {
	if d == "" || d == None {
		return Digests(digest)
	}
	return d + " " + Digests(digest)
}
