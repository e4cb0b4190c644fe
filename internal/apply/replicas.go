package apply

import (
	"context"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// served lets the webhooks of one server share a look at its pods.
func (e *Executor) served(ctx context.Context, to webhook.Address) ([]webhook.Served, error) {
	return e.replicas.do(fmt.Sprint(to), func() ([]webhook.Served, error) {
		service, err := e.Client.Get(ctx, cluster.Services, to.Service)
		if err != nil {
			return nil, err
		}
		endpoints, err := e.Client.Endpoints(ctx, to.Service)
		return probe.Replicas(ctx, e.Client, to, endpoints.Behind(service, to.Port)), err
	})
}

// staleReplicas finds the ready pods whose certificate a caller refuses.
func (e *Executor) staleReplicas(ctx context.Context, caller webhook.Caller) (mismatches check.Findings, pending string, err error) {
	served, err := e.served(ctx, caller.Address)
	if err != nil {
		return nil, "", err
	}
	stale, good := caller.Stale(served, time.Now())
	for _, pod := range stale {
		found := webhook.StalePod{Served: pod, Service: caller.Service, Callers: []webhook.ID{caller.ID}, Alone: good > 0}
		mismatches = append(mismatches, check.Mismatch(found))
	}
	if len(stale) > 0 {
		pod := object.NewRef(object.Pod, caller.Service.Namespace, stale[0].Pod)
		return mismatches, andMore(fmt.Sprintf("%s serves a wrong certificate", pod), len(stale)), nil
	}
	if refusal, err := probe.RefusesNew(ctx, e.Client, caller.Address, served); refusal != "" || err != nil {
		return nil, "its pods take no new connection; check the Service's targetPort: " + refusal, err
	}
	for _, finding := range check.UnreadReplicas(caller.Service, served) {
		e.Progress.Warn(finding)
	}
	return nil, "", nil
}

// checkReplicas is the last part of a proof. A pod may still be about to load its new certificate.
func (p *proof) checkReplicas(ctx context.Context) (pending string, err error) {
	caller, calls := p.hook.Caller()
	if !calls {
		return "", nil
	}
	mismatches, pending, err := p.staleReplicas(ctx, caller)
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if p.mismatches = mismatches; pending == "" {
		return "", err
	}
	time.Sleep(replicaInterval)
	return p.silent(ctx, pending)
}

// replicaInterval spares the pods a port-forward with every probe.
const replicaInterval = time.Second
