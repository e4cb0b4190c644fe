package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// round is what one plan's execution keeps in memory. The pass's mu guards it.
type round struct {
	written  map[object.Ref]bool
	deferred []deferral
	// oldPods existed before the config stage had ended.
	oldPods map[types.UID]bool
	nudged  map[object.Ref]time.Time
	// restarted holds, for each Service, the one restart of its hung pods.
	restarted  map[object.Ref]func() error
	cleaningUp bool
	applier    func() (*ssa.ResourceManager, error)
}

// deferral is a write that waits for the new webhook because the old one denied it.
type deferral struct {
	step   plan.Step
	denial error
}

func newRound() round {
	return round{
		written: map[object.Ref]bool{}, oldPods: map[types.UID]bool{}, nudged: map[object.Ref]time.Time{},
		restarted: map[object.Ref]func() error{},
	}
}

type stage struct {
	name plan.StageName
	run  func(context.Context) error
}

func (p *pass) inOrder(ctx context.Context, stages ...stage) error {
	for _, s := range stages {
		p.enter(s.name)
		if err := s.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) runStages(ctx context.Context) error {
	p.round.applier = sync.OnceValues(p.newApplier)
	err := p.inOrder(ctx,
		stage{plan.Unblock, p.unblock}, stage{plan.Teardown, p.teardown}, stage{plan.CRDs, p.crds},
		stage{plan.Config, p.config}, stage{plan.Workloads, p.workloads})
	if err != nil {
		return err
	}
	// A failed Job must end the run at once, also while a pod waits for what that Job should make.
	err = each(ctx, -1, []func(context.Context) error{
		func(ctx context.Context) error { return p.awaitJobs(ctx, plan.Workloads) },
		func(ctx context.Context) error {
			return p.inOrder(ctx, stage{plan.EndpointsUp, p.endpoints}, stage{plan.Webhooks, p.webhooks},
				stage{plan.Resources, p.resources}, stage{plan.Ready, p.ready})
		},
	}, func(ctx context.Context, work func(context.Context) error) error { return work(ctx) })
	if err != nil {
		return p.withDeferrals(err)
	}
	return p.inOrder(ctx, stage{plan.PostInstall, p.postInstall}, stage{plan.Prune, p.prune})
}

// verify is the pass that has nothing to store. If the snapshot shows all is well, it sends no request.
func (p *pass) verify(ctx context.Context) error {
	if len(Problems(p.Plan)) > 0 {
		return p.inOrder(ctx, stage{plan.EndpointsUp, p.endpoints}, stage{plan.Webhooks, p.webhooks}, stage{plan.Ready, p.ready})
	}
	p.result.Webhooks = WebhookStatuses(p.Plan)
	return p.runChecks(ctx, p.Plan.Release.Checks)
}

func (p *pass) unblock(ctx context.Context) error {
	p.noteLiveExemptions()
	// A migration needs the old conversion webhook and no exemption, so it goes first.
	for _, step := range p.Plan.StepsOf(plan.Unblock, plan.Migrate) {
		if err := p.migrate(ctx, step); err != nil {
			return err
		}
	}
	if err := each(ctx, cluster.Parallelism, p.Plan.StepsOf(plan.Unblock, plan.Exempt), p.exemptAsPlanned); err != nil {
		return err
	}
	if err := errors.Join(p.journalGuardedWrites(ctx, nil), p.validateTheRest(ctx)); err != nil {
		return err
	}
	removals, disablings := p.Plan.StepsOf(plan.Unblock, plan.Delete, plan.Remove), p.Plan.StepsOf(plan.Unblock, writingActions...)
	if err := p.removeCallers(ctx, removals); err != nil || len(removals)+len(disablings) == 0 {
		return err
	}
	defer time.Sleep(propagation) // A denial by a webhook that is gone would still fail the pass.
	return p.writeSteps(ctx, disablings)
}

func (p *pass) teardown(ctx context.Context) error {
	if !p.Plan.Replaces {
		return nil
	}
	if err := p.tearDown(ctx, p.Plan.StepsOf(plan.Teardown, plan.Delete)); err != nil {
		return err
	}
	p.note(func(record *state.Record) { record.TornDown = p.Plan.Digest })
	return p.save(ctx)
}

func (p *pass) crds(ctx context.Context) error {
	if err := p.writeStage(ctx, plan.CRDs); err != nil || !p.configNeedsCRDs() {
		return err
	}
	return p.awaitEstablished(ctx)
}

// configNeedsCRDs is false if the config can be written while the server establishes the CRDs.
func (p *pass) configNeedsCRDs() bool {
	return slices.ContainsFunc(p.Plan.StepsOf(plan.Config, writingActions...), func(step plan.Step) bool { return step.Target.OwnKind })
}

func (p *pass) awaitEstablished(ctx context.Context) error {
	return p.awaitReady(ctx, p.targets(func(t *plan.Target) bool {
		return t.Ref.Is(object.CRD) && t.Stage == plan.CRDs && (p.wrote(t) || (t.Live != nil && cluster.NotReady(t.Live) != ""))
	}))
}

func (p *pass) config(ctx context.Context) error {
	err := p.writeStage(ctx, plan.Config)
	if err == nil && !p.configNeedsCRDs() {
		err = p.awaitEstablished(ctx)
	}
	if err != nil {
		return err
	}
	return p.noteOldPods(ctx)
}

func (p *pass) workloads(ctx context.Context) error {
	if err := p.writeStage(ctx, plan.Workloads); err != nil {
		return err
	}
	if err := each(ctx, cluster.Parallelism, p.Plan.StepsOf(plan.Workloads, plan.Scale), p.scale); err != nil {
		return err
	}
	return each(ctx, cluster.Parallelism, p.Plan.StepsOf(plan.Workloads, plan.Restart), func(ctx context.Context, step plan.Step) error {
		_, err := p.tendPods(ctx, step.Target.Live)
		return err
	})
}

func (p *pass) resources(ctx context.Context) error {
	var deferred []plan.Step
	for _, d := range p.round.deferred {
		deferred = append(deferred, d.step)
	}
	p.round.deferred = nil
	if err := each(ctx, cluster.Parallelism, deferred, p.checkUnedited); err != nil {
		return err
	}
	if err := errors.Join(p.writeSteps(ctx, deferred), p.writeStage(ctx, plan.Resources)); err != nil {
		return err
	}
	if postponed := p.Plan.StepsOf(plan.Resources, plan.Postpone); len(postponed) > 0 {
		return p.awaitKinds(ctx, postponed)
	}
	return nil
}

func (p *pass) ready(ctx context.Context) error {
	if err := p.awaitJobs(ctx, plan.Config, plan.Resources); err != nil {
		return err
	}
	err := p.awaitReady(ctx, p.targets(func(t *plan.Target) bool {
		return p.mustBeReady(t) && (t.Stage != plan.PostInstall || t.Action == "")
	}))
	if err != nil {
		return err
	}
	return p.runChecks(ctx, p.Plan.Release.Checks)
}

func (p *pass) postInstall(ctx context.Context) error {
	if err := p.writeStage(ctx, plan.PostInstall); err != nil {
		return err
	}
	if err := p.awaitJobs(ctx, plan.PostInstall); err != nil {
		return err
	}
	return p.awaitReady(ctx, p.targets(func(t *plan.Target) bool { return t.Stage == plan.PostInstall && p.mustBeReady(t) }))
}

// mustBeReady leaves out Jobs and CRDs, which have their own waits, and for a repair what it did not touch.
func (p *pass) mustBeReady(t *plan.Target) bool {
	if t.Ref.Is(object.Job) || (len(t.Rules.Filled) == 0 && (!cluster.HasReadiness(t.Ref) || t.Ref.Is(object.CRD))) {
		return false
	}
	restarted := slices.ContainsFunc(p.Plan.StepsOf(plan.Workloads, plan.Restart), func(step plan.Step) bool { return step.Target == t })
	return p.Plan.Options.Mode == plan.Install || p.wrote(t) || restarted
}

func (p *pass) targets(wanted func(*plan.Target) bool) []*plan.Target {
	return slices.DeleteFunc(slices.Clone(p.Plan.Targets), func(t *plan.Target) bool { return !wanted(t) })
}

func (p *pass) wrote(t *plan.Target) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.round.written[t.Ref]
}

// deferWrite reports whether a denial came from a webhook whose server this pass changes.
func (p *pass) deferWrite(step plan.Step, err error) bool {
	denier := webhook.DeniedBy(err)
	changing := slices.ContainsFunc(p.Plan.Webhooks, func(hook webhook.Webhook) bool {
		service, _ := hook.Service()
		server := p.Plan.Server(service)
		return hook.Name == denier && server != nil && server.Changing && !slices.Contains(server.Workloads, step.Target)
	})
	if !changing || !p.currentStage().Before(plan.EndpointsUp) || step.Object.Is(object.Job) {
		return false
	}
	p.mu.Lock()
	p.round.deferred = append(p.round.deferred, deferral{step, err})
	p.mu.Unlock()
	p.notice("%s is deferred until only new pods answer: %v", step.Object, err)
	return true
}

func (p *pass) withDeferrals(err error) error {
	if len(p.round.deferred) == 0 || !isTimeout(err) {
		return err
	}
	var lines []string
	for _, d := range p.round.deferred {
		lines = append(lines, fmt.Sprintf("%s was held back for the new webhook, because the old one refused it: %v", d.step.Object, d.denial))
	}
	return explained(err, append(lines, "if the new pods cannot start without that, upgrade with --strategy replace")...)
}
