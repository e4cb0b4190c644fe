package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	knet "k8s.io/apimachinery/pkg/util/net"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// DryRun is the value of a request's dryRun option.
var DryRun = []string{metav1.DryRunAll}

type probing struct{}

// IsProbing reports whether a request is a probe, whose warnings are about an object that nobody wants.
func IsProbing(ctx context.Context) bool { return ctx.Value(probing{}) != nil }

// Send makes a probe's dry-run request. A create that finds the name taken has passed admission.
func (c *Client) Send(ctx context.Context, probe plan.Probe, manager string) error {
	ctx = context.WithValue(ctx, probing{}, true)
	return c.Retry(ctx, func() (err error) {
		objects := c.In(probe.Resource, probe.Object.GetNamespace())
		if probe.Operation == webhook.Create {
			_, err = objects.Create(ctx, probe.Object, metav1.CreateOptions{DryRun: DryRun, FieldManager: manager})
		} else {
			_, err = objects.Patch(ctx, probe.Object.GetName(), types.MergePatchType, []byte("{}"), metav1.PatchOptions{DryRun: DryRun, FieldManager: manager})
		}
		switch {
		case apierrors.IsAlreadyExists(err) && webhook.DeniedBy(err) == "":
			return nil
		case webhook.Unanswered(err) != "":
			return NoRetry(err)
		case apierrors.IsTimeout(err) && mentions(err, "request did not complete within"):
			return NoRetry(errors.Join(errHung, err))
		}
		return err
	})
}

var errHung = errors.New("the request hung in admission")

// Verdict is an answer, and the probe that the webhook denied, if it denied one.
type Verdict struct {
	webhook.Answer
	Denied *plan.Probe
}

// Probe finds out how well a webhook works. Siblings are the release's other webhooks, which the same request may call.
func (c *Client) Probe(ctx context.Context, hook webhook.Webhook, probes []plan.Probe, siblings []webhook.Webhook) (Verdict, error) {
	// Only then does a request that passes show that the webhook answered.
	sure := hook.FailsClosed() && !hook.HasOwnConditions()
	for _, probe := range probes {
		err := c.Send(ctx, probe, object.ProbeManager)
		silent := webhook.Unanswered(err)
		switch {
		case ctx.Err() != nil:
			return Verdict{}, context.Cause(ctx)
		case webhook.DeniedBy(err) == hook.Name:
			return Verdict{Answer: webhook.Answer{Proof: webhook.Proven}, Denied: &probe}, nil
		case silent == hook.Name, errors.Is(err, errHung), sharesServer(hook, silent, siblings):
			return Verdict{Answer: webhook.Answer{Proof: webhook.Down, Detail: err.Error()}}, nil
		case sure && (err == nil || (hook.Mutating() && passedMutation(err, siblings))):
			return Verdict{Answer: webhook.Answer{Proof: webhook.Proven}}, nil
		}
	}
	service, inCluster := hook.Service()
	if !inCluster {
		return Verdict{Answer: webhook.Answer{Proof: webhook.Unverified, Detail: "it calls a URL, and " + whyUnprovable(hook, probes)}}, nil
	}
	answer, err := c.Reach(ctx, service, hook.Port())
	if answer.Proof == webhook.Reachable {
		answer.Detail = whyUnprovable(hook, probes)
	}
	return Verdict{Answer: answer}, err
}

func sharesServer(hook webhook.Webhook, other string, siblings []webhook.Webhook) bool {
	service, inCluster := hook.Service()
	return inCluster && slices.ContainsFunc(siblings, func(sibling webhook.Webhook) bool {
		theirs, _ := sibling.Service()
		return sibling.Name == other && theirs == service
	})
}

// passedMutation reports whether an error comes from a phase after the mutating webhooks.
func passedMutation(err error, siblings []webhook.Webhook) bool {
	denier := webhook.DeniedBy(err)
	if denier == "" {
		return apierrors.IsInvalid(err)
	}
	denied := func(mutating bool) bool {
		return slices.ContainsFunc(siblings, func(s webhook.Webhook) bool { return s.Name == denier && s.Mutating() == mutating })
	}
	return denied(false) && !denied(true)
}

func whyUnprovable(hook webhook.Webhook, probes []plan.Probe) string {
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

const (
	reachPatience = 10 * time.Second
	reachTries    = 5
)

// unreachable are the API server's words for a Service that it cannot connect to.
var unreachable = []string{"error trying to reach service", "no endpoints available", "no service port"}

// Reach checks that the API server can open a TLS connection to a Service.
func (c *Client) Reach(ctx context.Context, service object.Ref, port int32) (webhook.Answer, error) {
	patient, cancel := context.WithTimeout(ctx, reachPatience)
	defer cancel()
	var err error
	doubts := 0
	_ = c.Retry(patient, func() error {
		err = c.Typed.CoreV1().RESTClient().Get().Namespace(service.Namespace).Resource("services").SubResource("proxy").
			Name(knet.JoinSchemeNamePort("https", service.Name, strconv.Itoa(int(port)))).MaxRetries(0).Do(patient).Error()
		if !mayBeTheServersOwn(err) {
			return nil
		}
		if doubts++; doubts == reachTries {
			return nil
		}
		return err
	})
	var status apierrors.APIStatus
	switch {
	case ctx.Err() != nil:
		return webhook.Answer{}, context.Cause(ctx)
	case apierrors.IsForbidden(err) && mentions(err, "services/proxy"):
		return webhook.Answer{Proof: webhook.Unverified, Detail: webhook.NeedsProxy}, nil
	case mentions(err, "certificate required", "bad certificate"):
		// The server is there, and wants the client certificate that a real call has.
	case mentions(err, unreachable...), mentions(err, fmt.Sprintf("services %q not found", service.Name)),
		err != nil && !errors.As(err, &status):
		return webhook.Answer{Proof: webhook.Down, Detail: err.Error()}, nil
	case mayBeTheServersOwn(err):
		return webhook.Answer{Proof: webhook.Unverified, Detail: "no probe can tell, and the connection check got: " + err.Error()}, nil
	}
	return webhook.Answer{Proof: webhook.Reachable}, nil
}

// mayBeTheServersOwn reports whether a reply through the Service proxy could be a passing error of the API server, not the pod's answer.
func mayBeTheServersOwn(err error) bool {
	return err != nil && mayHeal(err) && !mentions(err, unreachable...) && (!apierrors.IsUnexpectedServerError(err) || apierrors.IsTooManyRequests(err))
}
