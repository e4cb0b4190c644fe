package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	probeInterval = 250 * time.Millisecond
	// rulesPatience is how long a pod that has written its CA may take to write rules too.
	rulesPatience = 10 * time.Second
	// hangPatience is how long Ready pods get to notice a repair before they are restarted.
	hangPatience = 5 * time.Second
	// propagation is how long the API server may take to act on a changed configuration.
	propagation = 100 * time.Millisecond
)

func (p *pass) webhooks(ctx context.Context) error {
	if err := p.writeStage(ctx, plan.Webhooks); err != nil {
		return err
	}
	webhooks, err := p.liveWebhooks(ctx)
	if err != nil {
		return err
	}
	if err := each(ctx, -1, webhooks, func(ctx context.Context, w webhook.Webhook) error { return p.proveAndArm(ctx, w, webhooks) }); err != nil {
		return err
	}
	p.note(func(*state.Record) { p.journal.Unproven = nil })
	// A half-started webhook would also allow the writes that come next.
	if err := p.runChecks(ctx, p.denialsOfServedKinds()); err != nil {
		return err
	}
	if missed := slices.Clone(p.journal.Owed); len(missed) > 0 || len(p.exemptionsNow()) > 0 {
		// The pods have filled in their rules by now.
		if webhooks, err = p.liveWebhooks(ctx); err != nil {
			return err
		}
		if err := p.recheck(ctx, webhooks); err != nil {
			return err
		}
		if err := p.liftAll(ctx); err != nil {
			return err
		}
		time.Sleep(propagation)
		if err := p.mutateAgain(ctx, missed, webhooks); err != nil {
			return err
		}
	}
	return p.awaitOtherCallers(ctx, webhooks)
}

// liveWebhooks reads the release's webhooks anew, since its pods may have made or changed some.
func (p *pass) liveWebhooks(ctx context.Context) ([]webhook.Webhook, error) {
	configurations, err := p.Client.WebhookConfigurations(ctx)
	if err != nil {
		return nil, err
	}
	webhooks := slices.DeleteFunc(cluster.WebhooksOf(configurations), func(w webhook.Webhook) bool { return !p.Plan.Owns(w) })
	for _, planned := range p.Plan.RemainingWebhooks() {
		if p.Plan.Target(planned.Configuration) != nil &&
			!slices.ContainsFunc(configurations, func(o *object.Object) bool { return object.RefOf(o) == planned.Configuration }) {
			// The garbage collector does this, some time after the Namespace that owned it was deleted.
			return nil, fmt.Errorf("%w: %s was deleted", errReplan, planned.Configuration)
		}
	}
	return webhooks, nil
}

// proof is the progress of proving one webhook.
type proof struct {
	hook     webhook.Webhook
	siblings []webhook.Webhook
	verdict  cluster.Verdict
	started  time.Time
	gone     bool
	hint     *string
	// passed means that a probe has passed once.
	passed bool
}

func (p *pass) proveAndArm(ctx context.Context, hook webhook.Webhook, siblings []webhook.Webhook) error {
	pr := &proof{hook: hook, siblings: siblings, started: time.Now()}
	err := p.await(ctx, "webhook "+hook.Name, cluster.Wait{
		Every:  probeInterval,
		Scopes: []cluster.Scope{{Resource: cluster.ConfigurationResource(hook.Configuration), Name: hook.Configuration.Name}},
		Check:  func(ctx context.Context) (string, error) { return p.tryProof(ctx, pr) },
	})
	if err != nil {
		return p.explainProof(ctx, pr, err)
	}
	if pr.gone {
		return nil
	}
	if pr.hook.State() != webhook.Armed && p.lock == nil {
		return errReplan
	}
	if pr.hook.State() == webhook.Dormant {
		if err := p.arm(ctx, pr); err != nil {
			return err
		}
	}
	status := statusOf(pr.hook, pr.verdict.Answer)
	status.State = webhook.Armed
	p.setStatus(status)
	return nil
}

func (p *pass) tryProof(ctx context.Context, pr *proof) (string, error) {
	ref := pr.hook.Configuration
	live, err := p.Client.Get(ctx, cluster.ConfigurationResource(ref), ref)
	if err != nil {
		return "", err
	}
	hook, exists := webhook.Find(live, pr.hook.Name)
	if !exists {
		if pr.gone = true; live == nil && p.Plan.Target(ref) != nil {
			return "", fmt.Errorf("%w: %s was deleted", errReplan, ref)
		}
		return "", nil
	}
	pr.hook = hook
	switch {
	case hook.Disabled():
		return "", nil
	case hook.LacksCA():
		return "its caBundle is not filled in yet" + p.whySlow(ctx, pr), p.restartIfHung(ctx, pr)
	case len(hook.Spec.Rules) == 0 && hook.State() == webhook.Dormant && time.Since(pr.started) < rulesPatience:
		return "its rules are not filled in yet", nil
	}
	verdict, err := p.Client.Probe(ctx, hook, p.Plan.Probes(hook, true), pr.siblings)
	if err != nil {
		return "", err
	}
	if pr.verdict = verdict; verdict.Proof == webhook.Down {
		return "no answer (" + string(webhook.FaultOf(verdict.Detail)) + ")" + p.whySlow(ctx, pr), p.restartIfHung(ctx, pr)
	}
	// A request also passes when the API server has not yet loaded the rules that were just written.
	if before := p.Plan.Snapshot.Live[ref]; verdict.Denied == nil && !pr.passed &&
		(before == nil || before.GetResourceVersion() != live.GetResourceVersion()) {
		pr.passed = true
		time.Sleep(propagation)
		return p.tryProof(ctx, pr)
	}
	return "", nil
}

// whySlow looks once, when a wait gets long, for a Lease that keeps the new pod from its work.
func (p *pass) whySlow(ctx context.Context, pr *proof) string {
	service, _ := pr.hook.Service()
	if server := p.Plan.Server(service); server != nil && pr.hint == nil && time.Since(pr.started) > hangPatience {
		pr.hint = new("")
		if stale := p.staleLeases(ctx, server); len(stale) > 0 {
			pr.hint = new("; " + stale[0])
		}
	}
	return ptr.Deref(pr.hint, "")
}

func (p *pass) explainProof(ctx context.Context, pr *proof, err error) error {
	if !isTimeout(err) {
		return err
	}
	var lines []string
	if pr.verdict.Proof == webhook.Down {
		lines = append(lines, p.Client.ExplainFault(ctx, pr.hook, pr.verdict.Detail), "the API server said: "+pr.verdict.Detail)
	} else if pr.hook.LacksCA() {
		lines = append(lines, "certificate: the pod, a Job or a CA injector must write the caBundle; check their logs and rights")
	}
	service, _ := pr.hook.Service()
	if server := p.Plan.Server(service); server != nil {
		lines = slices.Concat(lines, p.staleLeases(ctx, server), p.explainWorkloads(ctx, server.Workloads))
	}
	return explained(err, lines...)
}

// arm removes the dormant gate, and returns once the API server calls the webhook for everyone.
func (p *pass) arm(ctx context.Context, pr *proof) error {
	if err := p.setGate(ctx, pr.hook.ID, "", webhook.Dormant); err != nil {
		return err
	}
	p.did(plan.Arm, pr.hook.Configuration, pr.hook.Name+" is "+string(pr.verdict.Proof))
	if pr.verdict.Denied == nil {
		time.Sleep(propagation) // Nothing shows from outside whether a webhook that allows was called.
		return nil
	}
	// A webhook may tell probes from other requests, so this wait has an end of its own.
	deadline := time.Now().Add(2 * time.Second)
	return p.await(ctx, "webhook "+pr.hook.Name, cluster.Wait{Every: propagation / 4, Check: func(ctx context.Context) (string, error) {
		if admitted := p.Client.Send(ctx, *pr.verdict.Denied, object.GateManager) == nil; admitted && time.Now().Before(deadline) {
			return "armed; not yet called for everyone", nil
		}
		return "", nil
	}})
}

// awaitOtherCallers waits for APIServices and conversion webhooks, which have no gate.
func (p *pass) awaitOtherCallers(ctx context.Context, proven []webhook.Webhook) error {
	callers := p.targets(func(t *plan.Target) bool {
		_, _, calls := webhook.CalledService(t.Object)
		return calls && (t.Live != nil || p.wrote(t))
	})
	// CRDs are large, so one that was in order and has not been written is not read again.
	unsure := slices.DeleteFunc(slices.Clone(callers), func(t *plan.Target) bool {
		return t.Ref.Is(object.CRD) && !p.wrote(t) && cluster.NotReady(t.Live) == "" && !lacksConversionCA(t.Live)
	})
	if err := p.awaitReady(ctx, unsure); err != nil {
		return err
	}
	reached := map[servicePort]bool{}
	for _, hook := range proven {
		service, _ := hook.Service()
		reached[servicePort{service, hook.Port()}] = true
	}
	for _, t := range callers {
		service, port, _ := webhook.CalledService(t.Object)
		if reached[servicePort{service, port}] || !t.Ref.Is(object.CRD) {
			continue
		}
		reached[servicePort{service, port}] = true
		var answer webhook.Answer
		err := p.await(ctx, "the conversion webhook of "+t.Ref.String(), cluster.Wait{Every: probeInterval, Check: func(ctx context.Context) (_ string, err error) {
			if answer, err = p.Client.Reach(ctx, service, port); answer.Proof == webhook.Down {
				return answer.Detail, err
			}
			return "", err
		}})
		if err != nil {
			return err
		}
		p.setStatus(apply.WebhookStatus{Name: "conversion", Object: t.Ref.String(), State: webhook.Armed, Proof: answer.Proof, Detail: answer.Detail})
	}
	return nil
}

// staleLeases explains a wait by the Leases that dead pods of the workloads still hold.
func (p *pass) staleLeases(ctx context.Context, server *plan.Server) (lines []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	resource, _ := p.Plan.APIs.Preferred(object.Lease)
	leases, _ := p.Client.List(ctx, resource, server.Service.Namespace, "")
	pods, err := p.Client.Pods(ctx, server.Service.Namespace, "")
	if err != nil {
		return nil
	}
	for _, t := range server.Workloads {
		for _, finding := range check.StaleLeases(leases, pods, []*object.Object{t.Object}) {
			lines = append(lines, finding.Object+": "+finding.Message)
		}
	}
	return lines
}
