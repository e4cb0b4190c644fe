package record

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// Format is the version of the stored format that this binary writes, and the newest that it reads.
const Format = 1

const keptRevisions = 5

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

// Revision is one content of a release.
type Revision struct {
	Number int    `json:"number"`
	Digest string `json:"digest"`
	// Rules is the digest of what the content says beyond its objects.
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
	// TornDown is the digest of the revision for which a teardown has finished, or TearingDown.
	TornDown string `json:"tornDown,omitempty"`
	// Journal is where the Journal is stored, if anything is in it.
	Journal *Blob `json:"journal,omitempty"`
	// Hooks is the last run of hooks, if the release has any.
	Hooks *HookRun `json:"hooks,omitempty"`
	// Proofs holds what twins have shown of the webhooks that fail open.
	Proofs Proofs `json:"proofs,omitempty"`
	// Registered holds the webhooks that the release's pods have registered, as they were last proven.
	Registered []Webhook `json:"registered,omitempty"`
	// Answered holds the fail-closed webhooks that answered before the runs since the last success.
	Answered []Webhook `json:"answered,omitempty"`
	// Holders are the other tools that had the release's objects on their lists at the last apply.
	Holders []object.Ref `json:"holders,omitempty"`
	// Repairs holds the Services of the last pass, if that was a repair.
	Repairs []object.Ref `json:"repairs,omitempty"`
	// UninstallBegun means that an uninstall has started since the last apply.
	UninstallBegun bool `json:"uninstallBegun,omitempty"`
	// Rebuilt means that the record was found damaged, and that no apply has succeeded since.
	Rebuilt bool `json:"rebuilt,omitempty"`

	Inventory map[object.Ref]Entry `json:"-"`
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

// Blobs returns all that the record points to.
func (r *Record) Blobs() []Blob {
	var blobs []Blob
	for _, revision := range r.Revisions {
		blobs = append(blobs, revision.Content)
	}
	if r.Journal != nil {
		blobs = append(blobs, *r.Journal)
	}
	return blobs
}

// TearingDown is the value of Record.TornDown while a teardown has begun and not finished.
const TearingDown = "begun"

// Blob names compressed JSON that is split across Secrets.
type Blob struct {
	SHA256 string `json:"sha256"`
	Parts  int    `json:"parts"`
}

// RolledBack reports whether a content has failed, and the release has been rolled back since.
func (r *Record) RolledBack(digest, rules string) bool {
	count := len(r.Revisions)
	if count < 2 || r.Latest().RollbackOf == 0 {
		return false
	}
	before := r.Revisions[count-2]
	return before.Digest == digest && before.Rules == rules && before.Outcome.Status == Failed
}
