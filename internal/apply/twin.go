package apply

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	// twinTimeout is how long the API server may take to load a twin.
	twinTimeout = 5 * time.Second
	// twinDeleteTimeout bounds the delete, which must also happen when the run's time is over.
	twinDeleteTimeout = 3 * time.Second
)

// askTwin improves an answer that needs a twin. It is zero while the twin is not loaded.
func (p *proof) askTwin(ctx context.Context, answer webhook.Answer) (_ webhook.Answer, err error) {
	var endpoints health.Endpoints
	if service, inCluster := p.hook.Service(); inCluster {
		if endpoints, err = p.Client.Endpoints(ctx, service); err != nil {
			return answer, err
		}
	}
	if answer = probe.WithProof(answer, p.Recorder.Proofs(), p.hook, endpoints); !answer.NeedsTwin || !p.plan.Ownership.Owns(p.hook) {
		return answer, nil
	}
	step, planned := stepFor(slices.Concat(p.plan.Steps(plan.Twin), p.plan.When(plan.ProofIsStale)), p.hook.ID)
	if !planned {
		return answer, surprise("webhook %s fails open, and is new or has changed since it was proven", p.hook.Name)
	}
	result := record.Proof{Of: probe.Subject(p.hook, endpoints)}
	switch err := p.makeTwin(ctx, step); {
	case apierrors.IsForbidden(err), cluster.IsPolicyDenial(err):
		result.Failure = "the cluster refused its twin: " + err.Error()
	case err != nil:
		return answer, fmt.Errorf("%s: %w", step.Object, err)
	default:
		shown, err := probe.Twin(ctx, p.Client, p.plan.Scope, p.hook, p.siblings)
		if err != nil || shown.Proof == webhook.Down || (shown.Proof == "" && time.Since(p.twinSince) < twinTimeout) {
			return shown, err
		} else if shown.Proof == "" {
			result.Failure = "every probe was refused before it got to its twin"
		}
	}
	p.Recorder.AddProof(step.Object, result)
	return probe.WithProof(answer, p.Recorder.Proofs(), p.hook, endpoints), nil
}

// makeTwin writes the twin again if the webhook's CA or address has changed meanwhile.
func (p *proof) makeTwin(ctx context.Context, step plan.Step) error {
	twin, err := p.hook.Twin(p.plan.Release)
	if err != nil || reflect.DeepEqual(twin, p.twin) {
		return err
	}
	// It is noted first, so that it is deleted even if the reply gets lost.
	isFirst := p.twin == nil
	p.twin, p.twinSince = twin, time.Now()
	err = p.sender.send(ctx, request{}, func() error {
		_, err := p.Client.Apply(ctx, step.Resource, twin, p.plan.Manager)
		return err
	})
	switch {
	case isFirst && (apierrors.IsForbidden(err) || cluster.IsPolicyDenial(err)):
		p.twin = nil
	case isFirst && err == nil:
		p.done(step)
	case err == nil:
		time.Sleep(propagation) // Only a new twin shows when it is loaded.
	}
	return err
}

// deleteTwin must follow every proof, however that has ended.
func (p *proof) deleteTwin(ctx context.Context) error {
	if p.twin == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), twinDeleteTimeout)
	defer cancel()
	ref := p.hook.TwinID().Configuration
	err := p.sender.send(ctx, request{}, func() error {
		return ignoreNotFound(p.Client.In(cluster.ConfigurationResource(ref), "").Delete(ctx, ref.Name, metav1.DeleteOptions{}))
	})
	if err != nil {
		return fmt.Errorf("%s is left for the next run to delete; it guards nothing: %w", ref, err)
	}
	return nil
}
