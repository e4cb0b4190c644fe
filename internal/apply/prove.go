package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	probeInterval = 250 * time.Millisecond
	// rulesTimeout is how long a pod that has written its CA may take to write rules too.
	rulesTimeout = 10 * time.Second
	// silenceTimeout is how long Ready pods get to notice a repair, before they count as staying silent.
	silenceTimeout = 5 * time.Second
)

// prove probes each live webhook of the release until it answers, and arms those that have a step for that.
func (e *Executor) prove(ctx context.Context, steps []plan.Step) error {
	// A twin is made within its webhook's proof, once it is known to be needed.
	steps = slices.DeleteFunc(steps, func(step plan.Step) bool { return step.Action == plan.Twin })
	siblings, err := e.liveWebhooks(ctx)
	if err != nil {
		return err
	}
	// A planned webhook that is missing gets a proof too, which finds out what became of it.
	hooks := slices.Clone(siblings)
	for _, step := range steps {
		if step.Gate != nil && !slices.ContainsFunc(siblings, step.Gate.Webhook.Is) {
			hooks = append(hooks, step.Gate.Webhook)
		}
	}
	return e.proveEach(ctx, hooks, siblings, steps)
}

// proveEach takes all the release's webhooks as siblings, and the steps of those that the plan knows.
func (e *Executor) proveEach(ctx context.Context, hooks, siblings []webhook.Webhook, steps []plan.Step) error {
	restarts := map[object.Ref]func() error{}
	for _, server := range e.plan.Servers {
		if restart := e.silentRestart(server); restart != nil {
			restarts[server.Service] = sync.OnceValue(func() error { return restart(ctx) })
		}
	}
	var proofs []*proof
	for _, hook := range hooks {
		p := &proof{Executor: e, hook: hook, siblings: siblings, started: time.Now()}
		p.restart = restarts[e.serverOf(hook).Service]
		if step, planned := stepFor(steps, hook.ID); planned {
			p.planned, p.arms = *step.Gate, step.Action == plan.Arm
		}
		proofs = append(proofs, p)
	}
	configurations := groupBy(proofs, func(p *proof) object.Ref { return p.hook.Configuration })
	return each(ctx, unlimited, configurations, func(ctx context.Context, proofs []*proof) error {
		if err := each(ctx, unlimited, proofs, func(ctx context.Context, p *proof) error { return p.run(ctx) }); err != nil {
			return err
		}
		return e.arm(ctx, slices.DeleteFunc(proofs, func(p *proof) bool { return !p.mayArm }))
	})
}

// proof is the progress of proving one webhook.
type proof struct {
	*Executor
	hook webhook.Webhook
	// live is its configuration as it was last read.
	live     *object.Object
	siblings []webhook.Webhook
	// planned is zero for a webhook that the pods have registered.
	planned plan.Gate
	arms    bool
	// restart is the contingency for pods that stay silent, or nil.
	restart func() error

	// restarted is zero until that contingency has been acted on.
	started, restarted time.Time
	verdict            probe.Verdict
	gone               bool
	// mayArm means that the webhook is dormant, and has answered.
	mayArm bool
	// passed means that a probe has passed once.
	passed bool
	hint   *string
	// twin is the configuration that was last written at twinSince, or nil.
	twin      *object.Object
	twinSince time.Time
	// mismatches are the pods that serve a wrong certificate.
	mismatches check.Findings
	// refusedSince is when the API server first refused the certificate, or when the pods' were last compared.
	refusedSince time.Time
	// suspectsOldCA means that no pod's certificate explains the refusal.
	suspectsOldCA bool
}

var (
	errStaysSilent   = errors.New("the webhook stays silent")
	errRestartFailed = errors.New("new pods have not helped")
)

func (p *proof) run(ctx context.Context) error {
	err := p.awaitAnswer(ctx)
	if errors.Is(err, errStaysSilent) {
		if err, p.restart = p.restart(), nil; err == nil {
			p.restarted = time.Now()
			err = p.awaitAnswer(ctx)
		}
	}
	if err = errors.Join(p.explainTimeout(ctx, err), p.deleteTwin(ctx)); err != nil || p.gone {
		return err
	}
	p.proven.add(p.hook.ID)
	_, mayLift := stepFor(p.plan.When(plan.StillExempt), p.hook.ID)
	switch state := p.hook.State(); {
	case state == webhook.Dormant && p.arms:
		p.mayArm = true
	case state == webhook.Dormant && p.lacksServer():
		p.Progress.SetWebhook(p.hook.Status(p.verdict.Answer))
		return nil
	case !p.plan.Ownership.Owns(p.hook) && state == webhook.Dormant:
		err = fmt.Errorf("webhook %s is dormant, and only release %s may arm it", p.hook.Name, p.hook.Release)
	case !p.plan.Ownership.Owns(p.hook):
	case state == webhook.Armed && p.arms:
		p.Progress.Warn(check.StrippedGate(p.hook))
	case state == webhook.Armed && p.planned.Unconfirmed && p.verdict.Denied != nil:
		err = p.awaitArmed(ctx)
	case state == webhook.Dormant && !p.hook.Disabled(), state == webhook.Exempt && !mayLift:
		err = surprise("webhook %s has become %s", p.hook.Name, state)
	}
	p.noteOverruled()
	if err == nil && !p.mayArm {
		p.reportArmed()
	}
	return err
}

func (p *proof) lacksServer() bool { return slices.ContainsFunc(p.plan.WithoutServer, p.hook.Is) }

// noteOverruled reports the shipped terms that the webhook's controller has taken out again, and records that they are no drift.
func (p *proof) noteOverruled() {
	if p.planned.Asked == nil {
		return
	}
	asked := *p.planned.Asked
	if lacking := p.hook.LacksSelectors(asked); len(lacking) > 0 {
		p.Progress.Warn(check.NotApplied(p.hook.Configuration, lacking))
	}
	for _, digest := range fields.Overruled(asked, p.live) {
		p.Recorder.NoteStored(p.hook.Configuration, func(stored *record.Stored) { stored.Rewritten = stored.Rewritten.With(digest) })
	}
}

func (p *proof) reportArmed() {
	status := p.hook.Status(p.verdict.Answer)
	status.State = webhook.Armed
	p.Progress.SetWebhook(status)
}

func (p *proof) awaitAnswer(ctx context.Context) error {
	configuration := p.hook.Configuration
	scopes := []cluster.Scope{{Resource: cluster.ConfigurationResource(configuration), Name: configuration.Name}}
	return p.await(ctx, "webhook "+p.hook.Name, cluster.Wait{Every: probeInterval, Scopes: scopes, Check: p.check})
}

// reading is a configuration, which may be nil, and the probes that are sent after it was read.
type reading struct {
	live  *object.Object
	round *probe.Round
}

// read lets the webhooks of a configuration share a read and its probes. Those start only after this call has.
func (p *proof) read(ctx context.Context, ref object.Ref) (*object.Object, *probe.Round, error) {
	shared, err := p.configurations.do(ref.String(), func() (reading, error) {
		live, err := p.Client.Get(ctx, cluster.ConfigurationResource(ref), ref)
		return reading{live, &probe.Round{Client: p.Client}}, err
	})
	return shared.live, shared.round, err
}

func (p *proof) check(ctx context.Context) (string, error) {
	ref := p.hook.Configuration
	live, round, err := p.read(ctx, ref)
	if err != nil {
		return "", err
	}
	hook, exists := webhook.Find(live, p.hook.Name)
	if live == nil && p.planned.Shipped {
		// The garbage collector does this, some time after the Namespace that owned it was deleted.
		return "", surprise("%s was deleted", ref)
	}
	if p.gone = !exists; p.gone {
		return "", nil
	}
	p.hook, p.live = hook, live
	switch {
	case hook.Disabled():
		return "", nil
	case p.lacksServer():
		p.verdict.Answer = webhook.NoServer
		return "", nil
	case hook.LacksCA():
		return p.silent(ctx, "its caBundle is not filled in yet")
	case len(hook.Spec.Rules) == 0 && hook.State() == webhook.Dormant && time.Since(p.started) < rulesTimeout:
		return "its rules are not filled in yet", nil
	}
	verdict, err := round.Webhook(ctx, p.plan.Scope, hook, p.siblings)
	if err == nil && verdict.NeedsTwin {
		if verdict.Answer, err = p.askTwin(ctx, verdict.Answer); err == nil && verdict.Proof == "" {
			return "its twin is not loaded yet", nil
		}
	}
	if err != nil {
		return "", err
	}
	if p.verdict = verdict; verdict.Proof == webhook.Down {
		if err := p.reloadIfCAIsOld(ctx); err != nil {
			return "", err
		}
		return p.silent(ctx, "no answer ("+string(webhook.FaultOf(verdict.Detail))+")")
	}
	// A request also passes when the API server has not yet loaded the rules that were just written.
	if verdict.Denied == nil && !p.passed && p.planned.ResourceVersion != live.GetResourceVersion() {
		p.passed = true
		time.Sleep(propagation)
		return p.check(ctx)
	}
	return p.checkReplicas(ctx)
}

// silent is the result of a check that got no answer. Once that lasts, it looks for a Lease that holds the pod up.
func (p *proof) silent(ctx context.Context, pending string) (string, error) {
	if time.Since(p.started) < silenceTimeout {
		return pending, nil
	}
	if p.restart != nil {
		return "", errStaysSilent
	}
	if p.hint == nil {
		p.hint = new("")
		if stale := p.staleLeases(ctx); len(stale) > 0 {
			p.hint = new("; " + stale[0])
		}
	}
	// A dead pod's Lease holds the new one up for a minute or more.
	if limit := p.plan.AfterRestart; limit > 0 && !p.restarted.IsZero() && time.Since(p.restarted) > limit && len(p.staleLeases(ctx)) == 0 {
		return "", fmt.Errorf("%w: %s", errRestartFailed, pending)
	}
	return pending + *p.hint, nil
}

func (p *proof) explainTimeout(ctx context.Context, err error) error {
	if !isTimeout(err) && !errors.Is(err, errRestartFailed) {
		return err
	}
	var lines []string
	for _, mismatch := range p.mismatches {
		p.Progress.Warn(mismatch)
	}
	if detail := p.verdict.Detail; p.verdict.Proof == webhook.Down {
		lines = []string{probe.Explain(ctx, p.Client, p.hook, detail), "the API server said: " + detail}
		if p.suspectsOldCA {
			lines = append(lines, check.MissedWrite(p.hook.Configuration))
		}
	} else if p.hook.LacksCA() {
		lines = []string{"certificate: the pod, a Job or a CA injector must write the caBundle; check their logs and rights"}
	}
	return explained(err, slices.Concat(lines, p.staleLeases(ctx), p.explain(ctx, p.serverOf(p.hook).Workloads...))...)
}

// staleLeases names the Leases that dead pods of the webhook's server still hold.
func (p *proof) staleLeases(ctx context.Context) (lines []string) {
	server := p.serverOf(p.hook)
	if len(server.Workloads) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	resource, _ := p.plan.Scope.APIs.Preferred(object.Lease)
	leases, _ := p.Client.List(ctx, resource, server.Service.Namespace, "")
	pods, err := p.Client.Pods(ctx, server.Service.Namespace, "")
	if err != nil {
		return nil
	}
	for _, finding := range check.StaleLeases(leases, pods, server.Workloads) {
		lines = append(lines, finding.Object+": "+finding.Message)
	}
	return lines
}
