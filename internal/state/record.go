// Package state keeps a release's lock, record and revisions in the cluster, and reads Helm's record.
package state

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Record is a release's record as it is stored in a Secret.
type Record struct {
	record.Record
	Damage Damage `json:"-"`

	// stored is the Secret as last read or written; nil for a new record.
	stored *corev1.Secret
	// unconfirmed is the data of a save that failed, and may have taken effect all the same.
	unconfirmed map[string][]byte
}

// Version changes whenever the stored record does. It is "" for a record that is not stored.
func (r *Record) Version() string {
	if r == nil || r.stored == nil {
		return ""
	}
	return r.stored.ResourceVersion
}

// NewRecord returns the record of a release that has never been applied.
func NewRecord(name string) *Record {
	return &Record{Record: record.Record{Format: record.Format, Name: name, Inventory: map[object.Ref]record.Entry{}}}
}

// clone copies all that a pass changes in place.
func (r *Record) clone() *Record {
	clone := *r
	clone.Revisions, clone.Inventory = slices.Clone(r.Revisions), maps.Clone(r.Inventory)
	return &clone
}

// maxMessage keeps a record small enough to store, whatever a failure says.
const maxMessage = 8 << 10

// NewOutcome returns an outcome as of now, with a message of bounded length.
func NewOutcome(status record.Status, message string) record.Outcome {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + " [cut]"
	}
	return record.Outcome{Status: status, Time: time.Now().UTC().Truncate(time.Second), Message: message}
}

// IsInstalled is false for a record that is not stored, or that stays only for a daemon's sake.
func (r *Record) IsInstalled() bool {
	return r.Version() != "" && r.Outcome.Status != record.Uninstalled
}
