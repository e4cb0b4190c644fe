package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	// maxRounds bounds how often one pass plans anew.
	maxRounds = 6
	// cleanupPatience fits within a pod's default grace period.
	cleanupPatience = 24 * time.Second
)

// errReplan ends a round whose plan no longer fits the cluster.
var errReplan = errors.New("the cluster keeps changing under the plan")

// pass is one run over one release. It has one round for each plan that it makes.
type pass struct {
	*Installer
	*Preview
	request Request
	store   *state.Store
	limit   *timeLimit
	lock    *state.Lock
	// begun means that the record says that this pass is running.
	begun bool
	// revision is the number of the revision being applied.
	revision int

	// saving guards the record and the journal, and is held while they are stored.
	saving sync.Mutex
	// gating guards user, and is held while a gate is written.
	gating sync.Mutex
	user   string

	mu         sync.Mutex
	exemptions map[webhook.ID]exemption
	result     Result
	stage      plan.StageName
	entered    time.Time
	round      round
}

func (i *Installer) newPass(request Request) *pass {
	p := &pass{Installer: i, request: request, store: i.store(request), exemptions: map[webhook.ID]exemption{}}
	p.store.Write = func(ctx context.Context, try func() error) error { return p.write(ctx, write{state: true}, try) }
	p.result.Release, p.result.Stages = request.Release.Name, map[plan.StageName]time.Duration{}
	p.stage, p.entered = plan.Preflight, time.Now()
	return p
}

// run frames the work of a pass with its time limit and its clean-up.
func (p *pass) run(ctx context.Context, work func(context.Context) error) *Result {
	ctx, p.limit = limitTime(ctx, p.request.Timeout)
	defer p.limit.stop()
	err := errReplan
	for rounds := 0; errors.Is(err, errReplan) && rounds < maxRounds; rounds++ {
		err = work(ctx)
	}
	if refusal, refused := errors.AsType[Refusal](err); refused && p.begun {
		err = errors.New(refusal.Reason) // A refusal promises that nothing was written.
	}
	p.result.Err = p.finish(ctx, err)
	p.enter(p.stage)
	p.result.Duration = time.Since(p.limit.started)
	return &p.result
}

// install is one round of apply or repair.
func (p *pass) install(ctx context.Context) error {
	if p.begun {
		if err := p.save(ctx); err != nil {
			return err
		}
	}
	survey, err := p.survey(ctx, p.request)
	if err != nil {
		return err
	}
	p.adopt(survey)
	switch stores := p.Plan.Stores(); {
	case stores && p.request.ByDaemon && p.record.Suspended():
		return ErrSuspended
	case p.Findings.Has(check.Error) && p.Findings.OnlyLackRights():
		return ErrLacksRights
	case p.Findings.Has(check.Error):
		return refuse("preflight found errors")
	case stores && p.request.ReadOnly:
		return ErrNotInstalled
	case !stores && p.lock == nil:
		return p.verify(ctx)
	}
	if err := p.acquire(ctx); err != nil {
		return err
	}
	if len(p.Plan.Terminating) > 0 {
		return p.awaitTerminating(ctx)
	}
	if err := p.begin(ctx); err != nil {
		return err
	}
	return p.runStages(ctx)
}

// adopt starts a round.
func (p *pass) adopt(survey *Preview) {
	p.Preview, p.round = survey, newRound()
	if p.lock == nil {
		p.store.Manager = p.Plan.Manager
	}
	p.limit.allow(p.Plan.Grace)
	p.result.Revision, p.result.Edits = p.record.Current, p.Plan.Edits()
	if !p.begun {
		p.result.Unchanged, p.result.Findings, p.result.Drift = p.Plan.Unchanged(), nil, p.Plan.Drift()
		p.result.Deadlocked = slices.ContainsFunc(p.Plan.Cycles, func(cycle plan.Cycle) bool { return cycle.Deadlocked })
	}
	for _, finding := range p.Findings {
		// A later round would only find the gates of this pass.
		if !p.begun || finding.Severity == check.Error {
			p.result.Findings = append(p.result.Findings, finding)
		}
	}
}

// acquire takes the lock. If another run got in first, the plan is void.
func (p *pass) acquire(ctx context.Context) error {
	if p.lock != nil {
		return nil
	}
	p.enter(plan.Preflight)
	// This comes before the lock, since it is also what stops a daemon that holds it.
	if p.request.suspends && p.record.Managed() && !p.record.Suspended() {
		if err := p.store.Annotate(ctx, p.result.Release, state.SuspendAnnotation, new("true")); err != nil {
			return err
		}
		return errReplan
	}
	// No gate is set ahead of the lock, which would disturb its holder. A Lease that is free and refused brings one.
	if _, exists := p.Plan.Snapshot.Namespaces[p.store.Namespace]; !exists {
		if err := p.store.CreateNamespace(ctx); err != nil {
			return err
		}
	}
	const subject = "the lock"
	defer p.emit(apply.Event{Kind: apply.Awaited, Subject: subject})
	waiting := func(holder string) {
		p.emit(apply.Event{Kind: apply.Waiting, Subject: subject, Text: "held by " + holder})
	}
	err := p.store.Write(ctx, func() (err error) {
		p.lock, err = p.store.Lock(ctx, p.result.Release, waiting, p.limit.cancel)
		if err != nil && ctx.Err() != nil {
			return cluster.NoRetry(err)
		}
		return err
	})
	if err != nil {
		return err
	}
	records, err := p.store.Records(ctx)
	if err == nil && (records[p.result.Release].Version() != p.record.Version() || p.lock.Waited()) {
		return errReplan
	}
	return err
}

// finish runs on every way out of a pass.
func (p *pass) finish(ctx context.Context, cause error) error {
	if p.Preview == nil {
		return cause
	}
	stopped := ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrTimeout)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupPatience)
	defer cancel()
	if p.lock != nil {
		defer func() { p.lock.Release(ctx, p.leavesNoState()) }()
		if err := p.lock.Held(); err != nil {
			return errors.Join(cause, errors.New("the run that has the lock now, or the next one, finishes the job"))
		}
	}
	p.round.cleaningUp = true
	errs := []error{cause}
	// Each part gets its own share of the time, so that the exemptions are lifted whatever else hangs.
	part := func(work func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, cleanupPatience/4)
		defer cancel()
		errs = append(errs, work(ctx))
	}
	if cause != nil && p.begun {
		part(p.restoreUnproven)
	}
	if cause != nil && p.begun && !stopped {
		part(p.undo)
	}
	if p.begun {
		part(func(ctx context.Context) error { return p.conclude(ctx, cause, stopped) })
	}
	part(p.liftAll)
	if cause != nil {
		p.reportGates(ctx)
	}
	slices.SortFunc(p.result.Webhooks, compareStatuses)
	return errors.Join(errs...)
}

func (p *pass) enter(stage plan.StageName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Stages[p.stage] += time.Since(p.entered)
	p.stage, p.entered = stage, time.Now()
}

func (p *pass) currentStage() plan.StageName {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stage
}

func (p *pass) emit(event apply.Event) {
	event.Release, event.Stage = p.request.Release.Name, p.currentStage()
	p.Report(event)
}

func (p *pass) notice(format string, args ...any) {
	p.emit(apply.Event{Kind: apply.Notice, Text: fmt.Sprintf(format, args...)})
}

// did reports a step that was carried out.
func (p *pass) did(action plan.Action, ref object.Ref, reason string) {
	p.mu.Lock()
	p.result.Changes = append(p.result.Changes, apply.Change{Stage: p.stage, Action: action, Object: ref.String(), Reason: reason})
	p.mu.Unlock()
	p.emit(apply.Event{Kind: apply.Done, Action: action, Subject: ref.String(), Text: reason})
}

// await waits, and shows for what.
func (p *pass) await(ctx context.Context, subject string, wait cluster.Wait) error {
	defer p.emit(apply.Event{Kind: apply.Awaited, Subject: subject})
	wait.Report = func(pending string) { p.emit(apply.Event{Kind: apply.Waiting, Subject: subject, Text: pending}) }
	if err := p.Client.Await(ctx, wait); err != nil {
		return fmt.Errorf("waiting for %s: %w", subject, err)
	}
	return nil
}
