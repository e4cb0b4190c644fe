// Package state keeps a release's lock, record and revisions in the cluster.
// docs/state.md describes the format.
package state

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Format is the version of the stored format that this binary writes, and the newest that it reads.
const Format = 1

const (
	keptRevisions = 5
	// maxMessage keeps a record small enough to store, whatever a failure says.
	maxMessage = 8 << 10
)

// Status is how a pass or a revision stands.
type Status string

// The statuses.
const (
	Running      Status = "running" // also what a killed run leaves
	Succeeded    Status = "succeeded"
	Failed       Status = "failed"
	Uninstalling Status = "uninstalling"
	Uninstalled  Status = "uninstalled" // the record stays only to keep a daemon from installing again
)

// Outcome is how a pass ended.
type Outcome struct {
	Status  Status    `json:"status"`
	Time    time.Time `json:"time"`
	Message string    `json:"message,omitempty"`
}

// NewOutcome returns an outcome as of now, with a message of bounded length.
func NewOutcome(status Status, message string) Outcome {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + " [cut]"
	}
	return Outcome{Status: status, Time: time.Now().UTC().Truncate(time.Second), Message: message}
}

// Revision is one content of a release.
type Revision struct {
	Number int    `json:"number"`
	Digest string `json:"digest"`
	// Rules is plan.RulesDigest of the content.
	Rules string `json:"rules,omitempty"`
	// Input is the InputDigest with which the content was last applied.
	Input   string   `json:"input,omitempty"`
	Sources []string `json:"sources,omitempty"`
	Objects int      `json:"objects"`
	// RollbackOf is the number of the revision that this one restored, or 0.
	RollbackOf int     `json:"rollbackOf,omitempty"`
	Outcome    Outcome `json:"outcome"`
	Content    Blob    `json:"content"`
}

// Binding is where a release lives. Its objects would get other names or places if this changed.
type Binding struct {
	// Namespace is "" in a record that has no revision, or whose revisions alone say it.
	Namespace   string `json:"namespace,omitempty"`
	ReleaseName string `json:"releaseName,omitempty"`
}

// Record is what is known of one release.
type Record struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	Binding
	// Revisions are the last five, oldest first.
	Revisions []Revision `json:"revisions,omitempty"`
	// Current is the number of the last revision that succeeded, or 0.
	Current     int      `json:"current,omitempty"`
	Outcome     Outcome  `json:"outcome"`
	LastFailure *Outcome `json:"lastFailure,omitempty"`
	DependsOn   []string `json:"dependsOn,omitempty"`
	// TornDown is plan.History's field of that name.
	TornDown string `json:"tornDown,omitempty"`
	// Journal is where the Journal is stored, if anything is in it.
	Journal *Blob `json:"journal,omitempty"`
	// Hooks is the last run of hooks, if the release has any.
	Hooks *plan.HookRun `json:"hooks,omitempty"`
	// Proofs holds what twins have shown of the webhooks that fail open.
	Proofs plan.Proofs `json:"proofs,omitempty"`
	// Repairs holds the Services of the last pass, if that was a repair.
	Repairs []object.Ref `json:"repairs,omitempty"`
	// UninstallBegun means that an uninstall has started since the last apply.
	UninstallBegun bool `json:"uninstallBegun,omitempty"`
	// Rebuilt means that the record was found damaged, and that no apply has succeeded since.
	Rebuilt bool `json:"rebuilt,omitempty"`

	Inventory map[object.Ref]plan.Entry `json:"-"`
	Damage    Damage                    `json:"-"`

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
	return &Record{Format: Format, Name: name, Inventory: map[object.Ref]plan.Entry{}}
}

// clone copies all that a pass changes in place.
func (r *Record) clone() *Record {
	clone := *r
	clone.Revisions, clone.Inventory = slices.Clone(r.Revisions), maps.Clone(r.Inventory)
	return &clone
}

// Revision returns the revision with that number, or nil.
func (r *Record) Revision(number int) *Revision {
	if at := slices.IndexFunc(r.Revisions, func(revision Revision) bool { return revision.Number == number }); at >= 0 {
		return &r.Revisions[at]
	}
	return nil
}

// Latest returns the newest revision, or nil.
func (r *Record) Latest() *Revision {
	if len(r.Revisions) == 0 {
		return nil
	}
	return &r.Revisions[len(r.Revisions)-1]
}

// Effective returns the current revision or, if none has succeeded, the latest. It may be nil.
func (r *Record) Effective() *Revision {
	if current := r.Revision(r.Current); current != nil {
		return current
	}
	return r.Latest()
}

// Repairing returns the Services of a repair that still runs, was killed, or owes a re-check.
func (r *Record) Repairing() []object.Ref {
	if r.Outcome.Status != Running && (r.Journal == nil || r.Outcome.Status == Succeeded) {
		return nil
	}
	return r.Repairs
}

// Add appends a revision, and forgets the oldest ones except the current one.
func (r *Record) Add(revision Revision) {
	revision.Number = 1
	if latest := r.Latest(); latest != nil {
		revision.Number = latest.Number + 1
	}
	r.Revisions = append(r.Revisions, revision)
	for len(r.Revisions) > keptRevisions {
		oldest := slices.IndexFunc(r.Revisions, func(old Revision) bool { return old.Number != r.Current })
		r.Revisions = slices.Delete(r.Revisions, oldest, oldest+1)
	}
}

func (r *Record) blobs() []Blob {
	var blobs []Blob
	for _, revision := range r.Revisions {
		blobs = append(blobs, revision.Content)
	}
	if r.Journal != nil {
		blobs = append(blobs, *r.Journal)
	}
	return blobs
}
