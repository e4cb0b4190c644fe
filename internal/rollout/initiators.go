package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/state"
)

// initiator is what a pass does beside its plan. That depends on who runs it, and not on its verb.
type initiator struct {
	// reader returns the one for each plan of a release.
	reader func(i *Installer, release string) gather.Reader
	// mayStore returns why a plan that stores something must not run, or nil.
	mayStore func(*Preview) error
	// neverRuns means that mayStore refuses every plan, so that preflight need not validate its writes.
	neverRuns bool
	// beforeLock may end the round with a surprise.
	beforeLock func(context.Context, *pass) error
	// whenIdle ends a pass that has succeeded with nothing to do.
	whenIdle func(context.Context, *pass)
	warnings func(context.Context, *pass) check.Findings
}

// byHand is a person or a Job.
var byHand = initiator{
	reader:     func(i *Installer, _ string) gather.Reader { return i.Reader() },
	mayStore:   func(*Preview) error { return nil },
	beforeLock: func(context.Context, *pass) error { return nil },
	whenIdle:   summarise,
	warnings:   warnOfDaemon,
}

// byHandUndoing is a person who takes back what a daemon would apply again.
var byHandUndoing = func() initiator {
	by := byHand
	by.beforeLock = suspend
	return by
}()

// byHandUnconfirmed is a person who has not agreed to any change.
var byHandUnconfirmed = byHand.readOnly()

// byLeader is the daemon that may write.
var byLeader = initiator{
	reader: func(i *Installer, release string) gather.Reader {
		reader := i.Reader()
		reader.Redactor = i.Redactor.NextPass(release)
		return reader
	},
	mayStore: func(preview *Preview) error {
		if preview.read.Record.Suspended() {
			return ErrSuspended
		}
		return nil
	},
	beforeLock: byHand.beforeLock,
	// A notice of its failure would be the same on every pass.
	whenIdle: func(ctx context.Context, p *pass) { _ = p.store.Summarise(ctx, p.record()) },
	warnings: func(context.Context, *pass) check.Findings { return nil },
}

// byFollower is a daemon that does not lead.
var byFollower = byLeader.readOnly()

func (c initiator) readOnly() initiator {
	mayStore := c.mayStore
	c.neverRuns, c.whenIdle = true, func(context.Context, *pass) {}
	c.mayStore = func(preview *Preview) error {
		if err := mayStore(preview); err != nil || preview.Findings.Has(check.Error) {
			return err // An error of preflight says more.
		}
		return ErrNotInstalled
	}
	return c
}

// suspend comes before the lock, since it is also what stops a daemon that holds it.
func suspend(ctx context.Context, p *pass) error {
	if !p.record().Managed() || p.record().Suspended() {
		return nil
	}
	if err := p.store.Annotate(ctx, p.result.Release, state.SuspendAnnotation, new("true")); err != nil {
		return err
	}
	return apply.Surprise{Cause: "the release is suspended now, so that its daemon leaves it alone"}
}

// summarise never fails a pass: an older role lacks the right, and the next pass makes up for it.
func summarise(ctx context.Context, p *pass) {
	if err := p.store.Summarise(ctx, p.record()); err != nil {
		p.progress.Notice("the release's summary ConfigMap is skipped: %v", err)
	}
}

// warnOfDaemon tells a person what a daemon will make of their change.
func warnOfDaemon(ctx context.Context, p *pass) check.Findings {
	name, record := p.result.Release, p.record()
	secret := state.RecordRef(p.store.Namespace, name)
	finding := check.Finding{Severity: check.Warning, Object: secret.String()}
	switch {
	case !record.Managed():
		return nil
	case record.Suspended():
		finding.Code = check.Suspended
		finding.Message = "the release is suspended, so the daemon that manages it leaves it alone"
		finding.Fix = "once the daemon's config says what you want, resume with " +
			state.ResumeCommand(p.store.Namespace, name)
	case p.recorder.Revision() != 0 && p.store.HasLeader(ctx):
		finding.Code = check.ManagedByDaemon
		finding.Message = "a daemon manages this release, and will revert whatever differs from its own config"
		finding.Fix = "change the daemon's config, or first set the annotation " + state.SuspendAnnotation +
			"=true on this record"
	default:
		return nil
	}
	return check.Findings{finding}
}
