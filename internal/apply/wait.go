package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// wait carries out waits for one sort of thing. Nothing that it calls writes to the cluster.
func (e *Executor) wait(ctx context.Context, steps []plan.Step) error {
	limit := steps[0].Wait.AtMost
	if limit == 0 {
		return e.waitUntil(ctx, steps)
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := e.waitUntil(limited, steps); limited.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

func (e *Executor) waitUntil(ctx context.Context, steps []plan.Step) error {
	switch until := steps[0].Wait.Until; until {
	case plan.IsReady, plan.IsEstablished, plan.IsObserved:
		// A deferred object is written later, and may not exist yet.
		written := slices.DeleteFunc(steps, func(step plan.Step) bool { return e.deferrals.has(step.Object) })
		return each(ctx, unlimited, byResource(written), e.awaitReady)
	case plan.IsComplete:
		return each(ctx, unlimited, steps, e.awaitJob)
	case plan.IsGone:
		return e.awaitGone(ctx, steps)
	case plan.StaysGone:
		return all(byResource(steps), func(steps []plan.Step) error { return e.checkStayGone(ctx, steps) })
	case plan.IsServed:
		return e.awaitKinds(ctx, steps)
	case plan.PodsAreGone:
		return each(ctx, unlimited, byNamespace(steps), e.awaitNoPods)
	case plan.NewPodIsReady, plan.OnlyNewPods:
		return each(ctx, unlimited, steps, e.awaitServer)
	case plan.Connects:
		return each(ctx, unlimited, steps, e.awaitConnection)
	case plan.HasPropagated:
		time.Sleep(propagation)
		return nil
	case plan.NoCallerIsLeft:
		return each(ctx, 1, steps, e.checkNoCallers)
	default:
		return fmt.Errorf("the plan has the unknown wait %q", until)
	}
}

func (e *Executor) scopesOf(steps []plan.Step) []cluster.Scope {
	scopes := map[cluster.Scope]bool{}
	for _, step := range steps {
		scope := cluster.Scope{Resource: step.Resource, Namespace: step.Object.Namespace}
		if step.Wait.Unlabelled {
			scope.Name = step.Object.Name
		} else {
			scope.Selector = labels.Set{object.ReleaseLabel: e.plan.Release}.String()
		}
		scopes[scope] = true
	}
	return slices.Collect(maps.Keys(scopes))
}

// explain gathers why objects are not ready, and shows their pods' logs.
func (e *Executor) explain(ctx context.Context, refs ...object.Ref) (lines []string) {
	for _, ref := range refs {
		lines = append(lines, e.showLogs(e.explanationOf(ctx, ref))...)
	}
	return lines
}

// explanationOf has time of its own, since the run's may be over.
func (e *Executor) explanationOf(ctx context.Context, ref object.Ref) cluster.Explanation {
	reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if live, _ := e.get(reading, ref); live != nil {
		return e.Client.Explain(ctx, live)
	}
	return cluster.Explanation{}
}

// showLogs reports the logs as progress, which is never stored, and returns the lines that an error may hold.
func (e *Executor) showLogs(explanation cluster.Explanation) []string {
	for _, log := range explanation.Logs {
		e.Progress.Notice("%s:\n%s", log.Title, e.Redactor.RedactLog(log.Text))
	}
	return explanation.Lines
}

// get reads an object in its preferred version.
func (e *Executor) get(ctx context.Context, ref object.Ref) (*object.Object, error) {
	resource, served := e.plan.Scope.APIs.Preferred(ref.GroupKind())
	if !served {
		return nil, nil
	}
	return e.Client.Get(ctx, resource, ref)
}

func (e *Executor) awaitKinds(ctx context.Context, steps []plan.Step) error {
	check := func(ctx context.Context) (string, error) {
		apis, err := e.Client.Discover(ctx)
		if err != nil {
			return "", err
		}
		for _, step := range steps {
			version, kind := step.Wait.APIVersion, step.Object.Kind
			if _, served := apis.Find(schema.FromAPIVersionAndKind(version, kind)); !served {
				return fmt.Sprintf("%s: the cluster does not serve %s %s", step.Object, version, kind), nil
			}
		}
		return "", nil
	}
	scopes := []cluster.Scope{{Resource: cluster.CRDs}}
	return e.await(ctx, "new kinds", cluster.Wait{Scopes: scopes, Every: time.Second, Check: check})
}

// awaitNoPods waits for the pods of workloads in one namespace.
func (e *Executor) awaitNoPods(ctx context.Context, steps []plan.Step) error {
	namespace := steps[0].Object.Namespace
	check := func(ctx context.Context) (string, error) {
		pods, err := e.Client.Pods(ctx, namespace, "")
		pods = slices.DeleteFunc(object.PodsOf(pods, refsOf(steps)...), func(pod corev1.Pod) bool {
			return health.PodEnded(&pod)
		})
		if len(pods) == 0 {
			return "", err
		}
		return andMore("pod "+pods[0].Name+": "+health.PodState(&pods[0]), len(pods)), err
	}
	scopes := []cluster.Scope{{Resource: cluster.Pods, Namespace: namespace}}
	return e.await(ctx, "old pods in "+namespace, cluster.Wait{Scopes: scopes, Check: check})
}

// checkNoCallers looks once. No pod is left that could take a webhook away, so only a new plan can.
func (e *Executor) checkNoCallers(ctx context.Context, step plan.Step) error {
	configurations, err := e.Client.WebhookConfigurations(ctx)
	if err != nil {
		return err
	}
	apiServices, err := e.Client.List(ctx, cluster.APIServices, "", "")
	for _, live := range slices.Concat(configurations, apiServices) {
		if whole, webhooks := step.Wait.Callers.In(live); whole || len(webhooks) > 0 {
			return surprise("%s was registered again before the pods stopped", object.RefOf(live))
		}
	}
	return err
}

func byResource(steps []plan.Step) [][]plan.Step {
	return groupBy(steps, func(step plan.Step) object.Resource { return step.Resource })
}

func byNamespace(steps []plan.Step) [][]plan.Step {
	return groupBy(steps, func(step plan.Step) string { return step.Object.Namespace })
}

func refsOf(steps []plan.Step) []object.Ref {
	refs := make([]object.Ref, len(steps))
	for n, step := range steps {
		refs[n] = step.Object
	}
	return refs
}
