package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// overdue is how long past its grace period a pod may linger before its node is taken for dead.
const overdue = 15 * time.Second

func (p *pass) endpoints(ctx context.Context) error {
	return each(ctx, -1, p.Plan.Servers, func(ctx context.Context, server plan.Server) error {
		err := p.switchOver(ctx, server)
		if err == nil {
			err = p.awaitServer(ctx, server)
		}
		if isTimeout(err) {
			return explained(err, p.explainWorkloads(ctx, server.Workloads)...)
		}
		return err
	})
}

// switchOver moves a Service to the new pods, and retires the old workloads, once a new pod is Ready.
func (p *pass) switchOver(ctx context.Context, server plan.Server) error {
	switches := slices.DeleteFunc(p.Plan.StepsOf(plan.EndpointsUp, writingActions...), func(s plan.Step) bool { return s.Object != server.Service })
	retirements := slices.DeleteFunc(p.Plan.StepsOf(plan.EndpointsUp, plan.Delete), func(s plan.Step) bool {
		return !slices.Contains(server.Retired, s.Live)
	})
	if len(switches)+len(retirements) == 0 {
		return nil
	}
	err := p.await(ctx, server.Service.String(), cluster.Wait{Scopes: serverScopes(server), Every: time.Second, Check: func(ctx context.Context) (string, error) {
		pending, pods, err := p.checkWorkloads(ctx, server)
		if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return object.PodReady(&pod) && !p.isOldPod(&pod) }) {
			return "", err
		}
		return pending, err
	}})
	if err != nil {
		return err
	}
	if err := p.writeSteps(ctx, switches); err != nil {
		return err
	}
	return each(ctx, cluster.Parallelism, retirements, p.deleteForGood)
}

func (p *pass) awaitServer(ctx context.Context, server plan.Server) error {
	return p.await(ctx, server.Service.String(), cluster.Wait{Scopes: serverScopes(server), Every: time.Second, Check: func(ctx context.Context) (string, error) {
		if pending, _, err := p.checkWorkloads(ctx, server); pending != "" || err != nil {
			return pending, err
		}
		return p.checkEndpoints(ctx, server)
	}})
}

func serverScopes(server plan.Server) []cluster.Scope {
	namespace := server.Service.Namespace
	scopes := []cluster.Scope{
		{Resource: cluster.EndpointSlices, Namespace: namespace, Selector: cluster.EndpointSelector(server.Service)},
		{Resource: cluster.Pods, Namespace: namespace},
	}
	for _, t := range server.Workloads {
		scopes = append(scopes, cluster.Scope{Resource: t.Resource, Namespace: namespace, Name: t.Ref.Name})
	}
	return scopes
}

// checkWorkloads says which of a server's workloads is not rolled out, and returns the pods of those.
func (p *pass) checkWorkloads(ctx context.Context, server plan.Server) (pending string, pods []corev1.Pod, err error) {
	for _, t := range server.Workloads {
		live, err := p.Client.Get(ctx, t.Resource, t.Ref)
		if err != nil {
			return "", nil, err
		}
		why, theirs, err := p.whyNotReady(ctx, live)
		if err != nil {
			return "", nil, err
		}
		if pods = append(pods, theirs...); pending == "" && why != "" {
			pending = fmt.Sprintf("no endpoints from new pods yet: %s: %s", t.Ref, why)
		}
	}
	return pending, pods, nil
}

// checkEndpoints is satisfied once only new pods can answer. The API server keeps calling a
// terminating pod over its open connection, so until that pod is gone a probe proves nothing.
func (p *pass) checkEndpoints(ctx context.Context, server plan.Server) (string, error) {
	service, err := p.Client.Get(ctx, cluster.Services, server.Service)
	switch {
	case err != nil, cluster.IsExternal(service):
		return "", err
	case service == nil:
		return "no endpoints: the Service does not exist", nil
	}
	pods, err := p.Client.Pods(ctx, server.Service.Namespace, "")
	if err != nil {
		return "", err
	}
	ready := map[string]bool{}
	for _, pod := range pods {
		ready[pod.Name] = object.PodReady(&pod)
		served := object.SelectsPod(service, &pod) || object.SelectsPod(p.Plan.Snapshot.Live[server.Service], &pod)
		if served && p.isLeaving(&pod, server) && mayStillAnswer(&pod) {
			return "old pod " + pod.Name + " may still answer until it is gone", nil
		}
	}
	endpoints, err := p.Client.Endpoints(ctx, server.Service)
	if err != nil || endpoints.Ready() == 0 {
		return "no endpoints: no Ready pod matches the Service's selector and ports", err
	}
	for _, slice := range endpoints {
		for _, endpoint := range slice.Endpoints {
			if to := endpoint.TargetRef; to != nil && to.Kind == object.Pod.Kind && !ready[to.Name] && endpoint.Conditions.Ready != nil && *endpoint.Conditions.Ready {
				return "old pod " + to.Name + " is still an endpoint", nil
			}
		}
	}
	return "", nil
}

// isLeaving also knows pods whose workload is deleted and which the garbage collector has not reached.
func (p *pass) isLeaving(pod *corev1.Pod, server plan.Server) bool {
	return pod.DeletionTimestamp != nil ||
		slices.ContainsFunc(server.Retired, func(workload *object.Object) bool { return object.Runs(workload, pod) })
}

func mayStillAnswer(pod *corev1.Pod) bool {
	return object.PodRuns(pod) && (pod.DeletionTimestamp == nil || time.Since(pod.DeletionTimestamp.Time) < overdue)
}
