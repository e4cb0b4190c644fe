// Package rollout runs a pass: snapshot, plan, check, lock, run, record, and plan again.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// DefaultTimeout bounds a pass, together with the grace period of the pods that must go.
const DefaultTimeout = 5 * time.Minute

// Installer runs passes on one cluster.
type Installer struct {
	Client *cluster.Client
	// Report receives progress. It is called from many goroutines.
	Report func(apply.Event)
	// Redactor learns each Secret that a pass sees.
	Redactor *object.Redactor
	// Passes, which may be nil, is told of each pass.
	Passes *Passes
	// Reads, which may be nil, is shared by the snapshots of one command until one of its passes has work to do.
	Reads *cluster.Reads
}

// sharing returns the installer for a snapshot.
func (i *Installer) sharing() *Installer {
	sharing := *i
	sharing.Client = i.Client.Sharing(i.Reads)
	return &sharing
}

// Request asks for one pass over one release.
type Request struct {
	Release plan.Release
	// Chart is set for a release whose objects depend on the cluster. A pass renders it into Release.
	Chart *render.Sources
	// Decode is set if Release is a recalled revision. It returns the request with the release as its input gives it.
	Decode  func(Request) (Request, error)
	Options plan.Options
	// PullSecrets are the Secrets with which its sources log in.
	PullSecrets []object.Ref
	// Findings are those about the release's sources.
	Findings check.Findings
	// Timeout is zero for the default.
	Timeout           time.Duration
	RollbackOnFailure bool
	Siblings          Siblings

	// ByDaemon makes the pass respect a suspension.
	ByDaemon bool
	// ReadOnly makes the pass fail with ErrNotInstalled rather than store anything.
	ReadOnly bool
	// Planned, which may be nil, is given each plan before anything is written for it.
	Planned func(*plan.Plan)

	// Reviews is for a preview that people will read: it tries every write, and does without what the user may not read.
	Reviews bool
	// Approved, which may be nil, is a saved plan that the pass must not go beyond.
	Approved *SavedRelease

	// NoHooks leaves out the hooks of an uninstall.
	NoHooks bool
	// Leaving are the releases that the preview of an uninstall takes as removed.
	Leaving []string

	rollbackOf int
	rendering  *chartRendering
	// isStored means that Release is a stored revision.
	isStored bool
	// uninstalls and repairs say that the pass installs nothing.
	uninstalls, repairs bool
	// refused holds the refusals that earlier plans of the pass have met.
	refused map[object.Ref]*plan.Refusal
	// suspends makes the pass suspend a release that a daemon manages.
	suspends bool
	// assumed are dependencies that a preview takes as installed.
	assumed []plan.Release
}

// Result is what a pass did, also if it failed.
type Result struct {
	Release   string
	Revision  int
	Changes   []apply.Change
	Unchanged int
	Webhooks  []webhook.Status
	Edits     []plan.Edit
	Findings  check.Findings
	Duration  time.Duration
	// Stages holds the time spent in each stage.
	Stages map[plan.StageName]time.Duration
	// Drift holds the fields that someone had changed, by object; none for an object that was missing.
	Drift map[object.Ref][]string
	// Deadlocked means that the pass found a webhook deadlock.
	Deadlocked bool
	// Notes is what the chart has to say after a change.
	Notes string
	// RolledBack is the pass that undid this one, if any.
	RolledBack *Result
	Err        error
}

// ErrNotInstalled is the result of a read-only pass that would have work to do.
var ErrNotInstalled = errors.New("the cluster does not match the config")

// ErrSuspended is the result of a daemon's pass over a suspended release that would have work to do.
var ErrSuspended = errors.New("the release is suspended")

// ErrLacksRights is the result of a pass that preflight stopped for want of rights alone.
var ErrLacksRights = errors.New("preflight found rights to be lacking")

// Refusal is an error that no retry will cure, found before anything was written.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return Refusal{fmt.Sprintf(format, args...)} }

// Apply makes the cluster match a release. Its error is in the result.
func (i *Installer) Apply(ctx context.Context, request Request) *Result {
	p := i.newPass(request, i.previewApply)
	result := i.Passes.run(ctx, p)
	if p.preview == nil || ctx.Err() != nil {
		return result
	}
	if chart := p.preview.Analysis.Release.Chart; chart != nil && result.Err == nil && result.Revision != p.firstRevision {
		result.Notes = chart.Notes
	}
	if !request.ByDaemon {
		result.Findings = append(result.Findings, p.daemonWarning(ctx)...)
	}
	current, attempted := p.preview.record.Current, p.recorder.Revision()
	upgradeFailed := result.Err != nil && attempted != 0 && current != 0 && current != attempted
	if upgradeFailed && request.RollbackOnFailure && !errors.Is(result.Err, state.ErrLockLost) {
		p.progress.Notice("rolling back to revision %d", current)
		request.RollbackOnFailure, request.Approved = false, nil
		result.RolledBack = i.rollback(ctx, request, current)
	}
	return result
}

// Repair gets a release out of a deadlock. Its error is in the result.
func (i *Installer) Repair(ctx context.Context, request Request) *Result {
	return i.Passes.run(ctx, i.newPass(request, i.previewRepair))
}
