package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// awaitReady waits for objects of any kinds, with one read for each kind.
func (p *pass) awaitReady(ctx context.Context, targets []*plan.Target) error {
	byResource := map[plan.Resource][]*plan.Target{}
	for _, t := range targets {
		byResource[t.Resource] = append(byResource[t.Resource], t)
	}
	groups := slices.SortedFunc(maps.Values(byResource), func(a, b []*plan.Target) int { return a[0].Ref.Compare(b[0].Ref) })
	return each(ctx, -1, groups, p.awaitKind)
}

func (p *pass) awaitKind(ctx context.Context, pending []*plan.Target) error {
	resource := pending[0].Resource
	err := p.await(ctx, resource.GroupResource().Resource, cluster.Wait{
		Scopes: p.scopesOf(pending), Every: 2 * time.Second,
		Check: func(ctx context.Context) (string, error) {
			found, err := p.Client.GetAll(ctx, resource, refsOf(pending), p.result.Release)
			if err != nil {
				return "", err
			}
			var still []*plan.Target
			var first string
			for _, t := range pending {
				why, _, err := p.whyNotReady(ctx, found[t.Ref])
				if why == "" && !p.currentStage().Before(plan.Ready) {
					why = unfilled(t, found[t.Ref])
				}
				if err != nil {
					return "", err
				} else if why == "" {
					continue
				}
				if still = append(still, t); first == "" {
					first = fmt.Sprintf("%s: %s", t.Ref, why)
				}
			}
			pending = still
			return andMore(first, len(still)), nil
		},
	})
	if isTimeout(err) {
		return explained(err, p.explainWorkloads(ctx, pending[:min(len(pending), 3)])...)
	}
	return err
}

func andMore(first string, count int) string {
	if count > 1 {
		return fmt.Sprintf("%s (and %d more)", first, count-1)
	}
	return first
}

func refsOf(targets []*plan.Target) []object.Ref {
	refs := make([]object.Ref, len(targets))
	for n, t := range targets {
		refs[n] = t.Ref
	}
	return refs
}

func (p *pass) scopesOf(targets []*plan.Target) []cluster.Scope {
	scopes := map[cluster.Scope]bool{}
	for _, t := range targets {
		scope := cluster.Scope{Resource: t.Resource, Namespace: t.Ref.Namespace}
		if p.Plan.RepairsForeignInstall() || t.Owner != "" {
			scope.Name = t.Ref.Name
		} else {
			scope.Selector = labels.Set{object.ReleaseLabel: p.result.Release}.String()
		}
		scopes[scope] = true
	}
	return slices.Collect(maps.Keys(scopes))
}

// whyNotReady says what an object waits for. For a workload it also tends and returns the pods.
func (p *pass) whyNotReady(ctx context.Context, live *object.Object) (string, []corev1.Pod, error) {
	why := cluster.NotReady(live)
	if why == "" && lacksConversionCA(live) && !p.currentStage().Before(plan.Webhooks) {
		return "its conversion webhook has no CA yet", nil, nil
	}
	if why == "" || live == nil || !object.RefOf(live).KeepsPodsRunning() {
		return why, nil, nil
	}
	pods, err := p.tendPods(ctx, live)
	if at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !object.PodReady(&pod) && pod.DeletionTimestamp == nil }); at >= 0 {
		why = "pod " + pods[at].Name + ": " + cluster.PodState(&pods[at])
	}
	return why, pods, err
}

func (p *pass) explainWorkloads(ctx context.Context, targets []*plan.Target) []string {
	var lines []string
	for _, t := range targets {
		reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		live, _ := p.Client.Get(reading, t.Resource, t.Ref)
		cancel()
		if live != nil {
			lines = append(lines, p.Client.Explain(ctx, live)...)
		}
	}
	return lines
}

// awaitJobs waits for the Jobs that the stages started, records each success, and only then sets its TTL.
func (p *pass) awaitJobs(ctx context.Context, stages ...plan.StageName) error {
	jobs := p.targets(func(t *plan.Target) bool { return t.AwaitJob && slices.Contains(stages, t.Stage) })
	return each(ctx, -1, jobs, func(ctx context.Context, t *plan.Target) error {
		if err := p.awaitJob(ctx, t); err != nil {
			return err
		}
		p.confirm(t, false)
		if err := p.save(ctx); err != nil || object.Value(t.Object.Object, plan.JobTTL...) == nil {
			return err
		}
		ttl := map[string]any{}
		object.Set(ttl, object.Value(t.Object.Object, plan.JobTTL...), plan.JobTTL...)
		return ignoreNotFound(p.write(ctx, write{}, func() error { return p.patch(ctx, t.Resource, t.Ref, ttl) }))
	})
}

var errJobFailed = errors.New("it failed")

func (p *pass) awaitJob(ctx context.Context, t *plan.Target) error {
	// With restartPolicy OnFailure the pod is deleted as the Job fails, and its log with it.
	var lastCrash []string
	err := p.await(ctx, t.Ref.String(), cluster.Wait{
		Scopes: []cluster.Scope{{Resource: t.Resource, Namespace: t.Ref.Namespace, Name: t.Ref.Name}, {Resource: cluster.Pods, Namespace: t.Ref.Namespace}},
		Check: func(ctx context.Context) (string, error) {
			live, err := p.Client.Get(ctx, t.Resource, t.Ref)
			if err != nil || live == nil {
				return "it does not exist", err
			}
			if failure := cluster.Failure(live); failure != "" {
				return "", fmt.Errorf("%w: %s", errJobFailed, failure)
			}
			pending := cluster.NotReady(live)
			if pending != "" && object.String(object.PodTemplate(live), "spec", "restartPolicy") == string(corev1.RestartPolicyOnFailure) {
				if lines := p.Client.Explain(ctx, live); len(lines) >= len(lastCrash) {
					lastCrash = lines
				}
			}
			return pending, nil
		},
	})
	if !errors.Is(err, errJobFailed) && !isTimeout(err) {
		return err
	}
	lines := p.explainWorkloads(ctx, []*plan.Target{t})
	if len(lines) < len(lastCrash) {
		lines = lastCrash
	}
	return explained(err, lines...)
}

// awaitKinds waits until the postponed objects can be read, and then asks for a new plan.
func (p *pass) awaitKinds(ctx context.Context, postponed []plan.Step) error {
	err := p.await(ctx, "new kinds", cluster.Wait{Scopes: []cluster.Scope{{Resource: cluster.CRDs}}, Every: time.Second, Check: func(ctx context.Context) (string, error) {
		apis, err := p.Client.Discover(ctx)
		if err != nil {
			return "", err
		}
		for _, step := range postponed {
			if _, served := apis.Find(step.Target.Object.GroupVersionKind()); !served {
				return fmt.Sprintf("%s: the cluster does not serve %s %s", step.Object, step.Target.Object.GetAPIVersion(), step.Object.Kind), nil
			}
		}
		return "", nil
	}})
	var terminating []*object.Object
	for _, step := range postponed {
		if live := step.Target.Live; live != nil && live.GetDeletionTimestamp() != nil {
			terminating = append(terminating, live)
		}
	}
	if err := cmp.Or(err, p.awaitGone(ctx, terminating)); err != nil {
		return err
	}
	return fmt.Errorf("%w: %s: %s", errReplan, postponed[0].Object, postponed[0].Reason)
}

// awaitTerminating waits for deletions to end, and then asks for a new plan.
func (p *pass) awaitTerminating(ctx context.Context) error {
	for _, step := range p.Plan.StepsOf(plan.Unblock, plan.Exempt) {
		if len(step.Widening.Emptying) > 0 {
			if err := p.exemptAsPlanned(ctx, step); err != nil {
				return err
			}
		}
	}
	if err := p.awaitGone(ctx, p.Plan.Terminating); err != nil {
		return err
	}
	return errReplan
}
