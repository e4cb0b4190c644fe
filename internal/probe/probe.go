// Package probe finds out whether a webhook answers, and if not, why. It sends only reads and dry-runs.
package probe

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Probe is a dry-run request that a webhook is called for.
type Probe struct {
	Operation webhook.Operation
	Resource  object.Resource
	Object    *object.Object
	// added are labels that the request puts on the object.
	added labels.Set
}

type probing struct{}

// IsProbing reports whether a request is a probe, whose warnings are about an object that nobody wants.
func IsProbing(ctx context.Context) bool { return ctx.Value(probing{}) != nil }

// Quietly marks the requests of a context as probes.
func Quietly(ctx context.Context) context.Context { return context.WithValue(ctx, probing{}, true) }

var errHung = errors.New("the request hung in admission")

// Send makes the request. A create that finds the name taken has passed admission.
func (p Probe) Send(ctx context.Context, client *cluster.Client, manager string) error {
	ctx = Quietly(ctx)
	objects := client.In(p.Resource, p.Object.GetNamespace())
	return client.Retry(ctx, func() (err error) {
		if p.Operation == webhook.Create {
			o := p.Object.DeepCopy()
			o.SetLabels(labels.Merge(o.GetLabels(), p.added))
			_, err = objects.Create(ctx, o, metav1.CreateOptions{DryRun: cluster.DryRun, FieldManager: manager})
		} else {
			options := metav1.PatchOptions{DryRun: cluster.DryRun, FieldManager: manager}
			_, err = objects.Patch(ctx, p.Object.GetName(), types.MergePatchType, p.patch(), options)
		}
		switch {
		case apierrors.IsAlreadyExists(err) && webhook.DeniedBy(err) == "":
			return nil
		case webhook.Unanswered(err) != "":
			return cluster.NoRetry(err)
		case apierrors.IsTimeout(err) && cluster.Mentions(err, "request did not complete within"):
			return cluster.NoRetry(errors.Join(errHung, err))
		}
		return err
	})
}

func (p Probe) patch() []byte {
	if len(p.added) == 0 {
		return []byte("{}")
	}
	patch, _ := json.Marshal(map[string]map[string]labels.Set{"metadata": {"labels": p.added}}) // Strings always encode.
	return patch
}

// Verdict is an answer, and the probe that the webhook denied, if it denied one.
type Verdict struct {
	webhook.Answer
	Denied *Probe
}

// Webhook finds out how well a webhook works. Siblings are the release's webhooks, which one request may all call.
func (r *Round) Webhook(ctx context.Context, scope plan.Scope, hook webhook.Webhook, siblings []webhook.Webhook) (Verdict, error) {
	probes := For(hook, scope)
	// Only then does a request that passes show that the webhook answered.
	passingProves := hook.FailsClosed() && !hook.HasOwnConditions()
	unprobed := len(probes) > 0
	for _, probe := range probes {
		err := r.send(ctx, probe)
		unprobed = unprobed && cluster.LacksRight(err)
		silent := webhook.Unanswered(err)
		switch {
		case ctx.Err() != nil:
			return Verdict{}, context.Cause(ctx)
		case webhook.DeniedBy(err) == hook.Name:
			return Verdict{Answer: webhook.Answer{Proof: webhook.Proven}, Denied: &probe}, nil
		case silent == hook.Name, errors.Is(err, errHung), sharesServer(hook, silent, siblings):
			return Verdict{Answer: webhook.Answer{Proof: webhook.Down, Detail: err.Error()}}, nil
		case passingProves && (err == nil || passedMutation(hook, err, siblings)):
			return Verdict{Answer: webhook.Answer{Proof: webhook.Proven}}, nil
		}
	}
	service, inCluster := hook.Service()
	needsTwin := !hook.FailsClosed() && len(probes) > 0
	if !inCluster {
		detail := "it calls a URL, and " + whyUnprovable(hook, probes)
		return Verdict{Answer: webhook.Answer{Proof: webhook.Unverified, Detail: detail, NeedsTwin: needsTwin}}, nil
	}
	answer, err := r.connect(ctx, service, hook.Port())
	if answer.Proof == webhook.Reachable {
		answer.Detail = whyUnprovable(hook, probes)
	}
	answer.NeedsTwin = needsTwin && answer.Proof != webhook.Down
	answer.Unprobed = unprobed && answer.Proof != webhook.Down
	return Verdict{Answer: answer}, err
}

func sharesServer(hook webhook.Webhook, other string, siblings []webhook.Webhook) bool {
	service, _ := hook.Service()
	return slices.ContainsFunc(siblings, func(sibling webhook.Webhook) bool {
		return sibling.Name == other && sibling.Calls(service)
	})
}

// passedMutation reports whether a request has passed a mutating webhook, as a denial by one of the release's validating ones shows.
// No other refusal does: the schema or a mutating policy may have stopped the request before any webhook.
func passedMutation(hook webhook.Webhook, err error, siblings []webhook.Webhook) bool {
	denied := func(mutating bool) bool {
		return slices.ContainsFunc(siblings, func(s webhook.Webhook) bool {
			return s.Name == webhook.DeniedBy(err) && s.Mutating() == mutating
		})
	}
	return hook.Mutating() && denied(false) && !denied(true)
}

func whyUnprovable(hook webhook.Webhook, probes []Probe) string {
	switch {
	case len(hook.Spec.Rules) == 0:
		return "it has no rules"
	case len(probes) == 0:
		return "no dry-run create or update matches it"
	case !hook.FailsClosed():
		return "it fails open, and denied no probe"
	case hook.HasOwnConditions():
		return "it has match conditions, and denied no probe"
	}
	return "every probe was refused before it got there"
}
