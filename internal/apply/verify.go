package apply

import (
	"context"
	"fmt"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// verify retries a check until it holds.
func (e *Executor) verify(ctx context.Context, step plan.Step) error {
	apis, o := e.plan.Scope.APIs, step.Check.Object.DeepCopy()
	check := func(ctx context.Context) (_ string, err error) {
		resource, served := apis.Find(o.GroupVersionKind())
		if !served {
			apis, err = e.Client.Discover(ctx)
			return "the cluster does not serve its kind", err
		}
		if !resource.Namespaced {
			o.SetNamespace("") // The plan may not have known the kind.
		}
		err = probe.Probe{Operation: webhook.Create, Resource: resource, Object: o}.Send(ctx, e.Client, object.ProbeManager)
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return mismatch(step.Check.Denied, err), nil
	}
	subject := fmt.Sprintf("the check of %s (%s)", step.Object, step.Check.Origin)
	return e.await(ctx, subject, cluster.Wait{Every: 2 * probeInterval, Check: check})
}

// mismatch says how an answer differs from the expected one. Only admission can deny: a schema error proves nothing.
func mismatch(wantDenial bool, answer error) string {
	denied := webhook.DeniedBy(answer) != "" || cluster.IsPolicyDenial(answer)
	switch {
	case wantDenial && denied, !wantDenial && answer == nil:
		return ""
	case answer == nil:
		return "it is allowed, and should be denied"
	case wantDenial:
		return "it should be denied by a webhook, and got: " + answer.Error()
	}
	return "it should be allowed, and got: " + answer.Error()
}
