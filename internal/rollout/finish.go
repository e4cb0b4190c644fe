package rollout

import (
	"context"
	"errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/state"
)

// finish runs on every way out of a pass.
func (p *pass) finish(ctx context.Context, cause error) error {
	if p.preview == nil {
		return cause
	}
	defer func() { p.result.Revision = p.record().Current }()
	interrupted := ctx.Err() != nil && !errors.Is(context.Cause(ctx), cluster.ErrTimeout)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if p.lock != nil {
		// The Lease goes with the record.
		defer func() { p.lock.Release(ctx, p.record().Version() == "") }()
		for _, lock := range p.partnerLocks {
			defer lock.Release(ctx, false)
		}
		if p.mayWrite() != nil {
			return errors.Join(cause, errors.New("the run that has the lock now, or the next one, finishes the job"))
		}
	}
	p.executor.BeginCleanUp()
	errs, failed := []error{cause}, cause != nil && p.recorder.Begun()
	// Each part gets its own share of the time, so that the exemptions are lifted whatever else hangs.
	part := func(needed bool, work func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout/4)
		defer cancel()
		if needed {
			errs = append(errs, work(ctx))
		}
	}
	part(failed, p.executor.PutBackWebhooks)
	part(p.recorder.Begun(), func(ctx context.Context) (err error) {
		// An interrupted run says nothing against its values, and the next run checks them.
		if failed && !interrupted {
			err = p.executor.PutBackUnchecked(ctx)
		}
		return errors.Join(err, p.executor.HandBack(ctx))
	})
	part(p.recorder.Begun(), func(ctx context.Context) error {
		ending := state.Ending{Interrupted: interrupted}
		if cause != nil {
			ending.Failure = p.installer.Redactor.Redact(cause.Error())
		}
		return p.recorder.Conclude(ctx, ending, p.progress.Notice)
	})
	part(true, p.executor.LiftAll)
	if failed {
		p.executor.ReportGates(ctx)
	}
	part(p.recorder.Begun() || cause == nil, func(ctx context.Context) error {
		if p.recorder.Begun() {
			summarise(ctx, p)
		} else {
			p.by.whenIdle(ctx, p)
		}
		return nil
	})
	return errors.Join(errs...)
}
