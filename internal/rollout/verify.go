package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// unfilled names a field that a verify check wants filled in and that is empty, or returns "".
func unfilled(t *plan.Target, live *object.Object) string {
	for _, pointer := range t.Rules.Filled {
		if live == nil || !pointer.IsFilled(live.Object) {
			return string(pointer) + " is not filled in"
		}
	}
	return ""
}

// denialsOfServedKinds returns the checks that one of the release's webhooks can already fail.
func (p *pass) denialsOfServedKinds() []object.Check {
	return slices.DeleteFunc(slices.Clone(p.Plan.Release.Checks), func(check object.Check) bool {
		_, served := p.Plan.APIs.Find(check.Object.GroupVersionKind())
		// The denial may rest on a policy that is among the release's own resources.
		pending := len(p.Plan.StepsOf(plan.Resources, plan.Create, plan.Update, plan.Adopt, plan.Postpone)) > 0
		crd := p.Plan.Target(object.NewRef(object.CRD, "", resourceName(p.Plan.APIs, check.Object)))
		return !check.Denied || !served || (pending && crd == nil)
	})
}

func resourceName(apis plan.APIs, o *object.Object) string {
	resource, _ := apis.Preferred(object.KindOf(o))
	return resource.GroupResource().String()
}

// runChecks retries each check until it holds.
func (p *pass) runChecks(ctx context.Context, checks []object.Check) error {
	return each(ctx, -1, checks, func(ctx context.Context, check object.Check) error {
		apis := p.Plan.APIs
		subject := fmt.Sprintf("the check of %s (%s)", object.RefOf(check.Object), check.Origin)
		return p.await(ctx, subject, cluster.Wait{Every: 2 * probeInterval, Check: func(ctx context.Context) (_ string, err error) {
			resource, served := apis.Find(check.Object.GroupVersionKind())
			if !served {
				apis, err = p.Client.Discover(ctx)
				return "the cluster does not serve its kind", err
			}
			err = p.Client.Send(ctx, plan.Probe{Operation: webhook.Create, Resource: resource, Object: p.Plan.Place(check, apis)}, object.ProbeManager)
			if ctx.Err() != nil {
				return "", context.Cause(ctx)
			}
			return mismatch(check, err), nil
		}})
	})
}

// mismatch says how an answer differs from the expected one. Only admission can deny: a schema error proves nothing.
func mismatch(check object.Check, answer error) string {
	denied := webhook.DeniedBy(answer) != "" || (answer != nil && strings.Contains(answer.Error(), "ValidatingAdmissionPolicy"))
	switch {
	case check.Denied && denied, !check.Denied && answer == nil:
		return ""
	case answer == nil:
		return "it is allowed, and should be denied"
	case check.Denied:
		return "it should be denied by a webhook, and got: " + answer.Error()
	}
	return "it should be allowed, and got: " + answer.Error()
}
