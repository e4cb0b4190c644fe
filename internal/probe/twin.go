package probe

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Twin probes a webhook through its twin. The answer is zero if no probe gets as far as the twin,
// which is also so until the API server has loaded it.
func Twin(ctx context.Context, client *cluster.Client, scope plan.Scope, hook webhook.Webhook, siblings []webhook.Webhook) (webhook.Answer, error) {
	twin := hook.TwinID()
	for _, probe := range For(hook, scope) {
		probe.added = labels.Set{webhook.TwinLabel: twin.Configuration.Name, webhook.LoadedLabel: ""}
		if !webhook.ShowsTwin(probe.Send(ctx, client, object.ProbeManager)) {
			continue
		}
		delete(probe.added, webhook.LoadedLabel)
		err := probe.Send(ctx, client, object.ProbeManager)
		switch denier := webhook.DeniedBy(err); {
		case ctx.Err() != nil:
		case webhook.Unanswered(err) == twin.Name, errors.Is(err, errHung):
			// The user knows the webhook, and not its twin.
			return webhook.Answer{Proof: webhook.Down, Detail: strings.ReplaceAll(err.Error(), twin.Name, hook.Name)}, nil
		case err == nil, denier == twin.Name, denier == hook.Name, passedMutation(hook, err, siblings):
			return webhook.Answer{Proof: webhook.Proven}, nil
		}
	}
	return webhook.Answer{}, context.Cause(ctx)
}
