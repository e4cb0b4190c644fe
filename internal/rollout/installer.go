// Package rollout runs a pass: read, plan, check, lock, run, record, and plan again. It has a file for each verb.
package rollout

import (
	"errors"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/preflight"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Installer runs passes on one cluster.
type Installer struct {
	Client *cluster.Client
	// Report receives progress. It is called from many goroutines.
	Report func(apply.Event)
	// Redactor learns each Secret that a pass sees.
	Redactor *object.Redactor
	// Planned, which may be nil, is given each plan before anything is written for it.
	Planned func(*plan.Plan)
	// Passes, which may be nil, is told of each pass.
	Passes *Passes
	// Reads, which may be nil, is shared by the snapshots of one command until one of its passes has work to do.
	Reads *cluster.Reads
}

// Reader returns what reads the installer's cluster.
func (i *Installer) Reader() gather.Reader {
	return gather.Reader{Client: i.Client, Report: i.Report, Redactor: i.Redactor, Reads: i.Reads}
}

// Preflight returns what makes the installer's plans final.
func (i *Installer) Preflight() preflight.Reader {
	return preflight.Reader{Client: i.Client, Report: i.Report}
}

// Result is what a pass did, also if it failed.
type Result struct {
	Release   string
	Revision  int
	Changes   []apply.Change
	Unchanged int
	Webhooks  []webhook.Status
	Edits     []record.Edit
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
