package probe

import (
	"context"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/webhook"
)

// explainTimeout bounds an explanation, which is mostly read after the run's own time has run out.
const explainTimeout = 5 * time.Second

// Explain names the fault in the API server's account of a failed call to a webhook, and its cure.
func Explain(ctx context.Context, client *cluster.Client, hook webhook.Webhook, message string) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
	defer cancel()
	service, inCluster := hook.Service()
	fault := webhook.FaultOf(message)
	if !inCluster {
		return fmt.Sprintf("%s: the API server could not use the webhook's URL", fault)
	}
	server := check.Server{Address: webhook.Address{Service: service, Port: hook.Port()}}
	server.Live, _ = client.Get(ctx, cluster.Services, service)
	server.Endpoints, _ = client.Endpoints(ctx, service)
	cause := server.CauseOfFault(fault)
	return fmt.Sprintf("%s: %s; %s", fault, cause.Text, cause.Fix)
}
