package apply

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// server returns what the plan knows of a Service, which may be nothing but its name.
func (e *Executor) server(service object.Ref) plan.Server {
	if server := plan.FindServer(e.plan.Servers, service); server != nil {
		return *server
	}
	return plan.Server{Service: service}
}

func (e *Executor) serverOf(hook webhook.Webhook) plan.Server {
	service, _ := hook.Service()
	return e.server(service)
}

func (e *Executor) awaitServer(ctx context.Context, step plan.Step) error {
	server, check := e.server(step.Object), e.checkOnlyNewPods
	if step.Wait.Until == plan.NewPodIsReady {
		check = e.checkNewPod
	}
	err := e.watchServer(ctx, server, check)
	if isTimeout(err) {
		return explained(err, e.explain(ctx, server.Workloads...)...)
	}
	return err
}

func (e *Executor) watchServer(
	ctx context.Context, server plan.Server, check func(context.Context, plan.Server) (string, error),
) error {
	namespace := server.Service.Namespace
	scopes := []cluster.Scope{
		{Resource: cluster.EndpointSlices, Namespace: namespace, Selector: cluster.EndpointSelector(server.Service)},
		{Resource: cluster.Pods, Namespace: namespace},
	}
	for _, workload := range server.Workloads {
		resource, _ := e.plan.Scope.APIs.Preferred(workload.GroupKind())
		scopes = append(scopes, cluster.Scope{Resource: resource, Namespace: namespace, Name: workload.Name})
	}
	return e.await(ctx, server.Service.String(), cluster.Wait{
		Scopes: scopes, Every: time.Second,
		Check: func(ctx context.Context) (string, error) { return check(ctx, server) },
	})
}

// checkWorkloads says which of a server's workloads is not rolled out, and returns the pods of all such.
func (e *Executor) checkWorkloads(ctx context.Context, server plan.Server) (pending string, pods []corev1.Pod, err error) {
	for _, workload := range server.Workloads {
		live, err := e.get(ctx, workload)
		if err != nil {
			return "", nil, err
		}
		if health.Of(live).Ready() {
			continue
		}
		var theirs []corev1.Pod
		if live != nil && workload.KeepsPodsRunning() {
			if theirs, err = e.Client.PodsOf(ctx, live); err != nil {
				return "", nil, err
			}
		}
		if pods = append(pods, theirs...); pending == "" {
			pending = fmt.Sprintf("no endpoints from new pods yet: %s: %s", workload, health.OfWorkload(live, theirs).Reason)
		}
	}
	return pending, pods, nil
}

func (e *Executor) checkNewPod(ctx context.Context, server plan.Server) (string, error) {
	pending, pods, err := e.checkWorkloads(ctx, server)
	if health.AnyPod(pods, func(pod *corev1.Pod) bool { return health.PodReady(pod) && !e.oldPods.has(pod.UID) }) {
		return "", err
	}
	return pending, err
}

func (e *Executor) checkOnlyNewPods(ctx context.Context, server plan.Server) (string, error) {
	if pending, _, err := e.checkWorkloads(ctx, server); pending != "" || err != nil {
		return pending, err
	}
	live, err := e.Client.Get(ctx, cluster.Services, server.Service)
	switch {
	case err != nil, object.IsExternalName(live):
		return "", err
	case live == nil:
		return "no endpoints: the Service does not exist", nil
	}
	service := health.Service{
		Selectors: []labels.Set{object.SelectorOf(live), server.OldSelector}, Retired: server.Retired, Time: time.Now(),
	}
	if service.Pods, err = e.Client.Pods(ctx, server.Service.Namespace, ""); err != nil {
		return "", err
	}
	service.Endpoints, err = e.Client.Endpoints(ctx, server.Service)
	return service.Status().Reason, err
}

// awaitConnection waits for a conversion webhook that shares its server with no admission webhook.
func (e *Executor) awaitConnection(ctx context.Context, step plan.Step) error {
	var answer webhook.Answer
	check := func(ctx context.Context) (_ string, err error) {
		if answer, err = probe.Connection(ctx, e.Client, step.Wait.Service, step.Wait.Port); answer.Proof == webhook.Down {
			return answer.Detail, err
		}
		return "", err
	}
	err := e.await(ctx, "the conversion webhook of "+step.Object.String(), cluster.Wait{Every: probeInterval, Check: check})
	if err == nil {
		e.Progress.SetWebhook(webhook.Status{
			Name: webhook.Conversion, Object: step.Object.String(), State: webhook.Armed, Proof: answer.Proof, Detail: answer.Detail,
		})
	}
	return err
}
