package probe

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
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
	switch fault {
	case webhook.NoEndpoints:
		return fmt.Sprintf("%s: %s has no ready pod", fault, service)
	case webhook.Refused:
		return fmt.Sprintf("%s: the pods of %s are Ready, but nothing listens on their port %d",
			fault, service, podPort(ctx, client, service, hook.Port()))
	case webhook.Timeout:
		return fmt.Sprintf(
			"%s: the pods of %s hang, or a firewall or NetworkPolicy must let the API server reach their TCP port %d",
			fault, service, podPort(ctx, client, service, hook.Port()))
	case webhook.Certificate:
		return fmt.Sprintf("%s: the caBundle must vouch for a current certificate for %s.%s.svc",
			fault, service.Name, service.Namespace)
	default:
		return fmt.Sprintf("%s: the pods of %s did not send an AdmissionReview; check the webhook's path", fault, service)
	}
}

// podPort returns the port that a Service port leads to. That is the one a firewall sees.
func podPort(ctx context.Context, client *cluster.Client, service object.Ref, port int32) int32 {
	endpoints, _ := client.Endpoints(ctx, service)
	name := portName(ctx, client, service, port)
	for _, slice := range endpoints {
		for _, target := range slice.Ports {
			if ptr.Deref(target.Name, "") == name && target.Port != nil {
				return *target.Port
			}
		}
	}
	return port
}

func portName(ctx context.Context, client *cluster.Client, ref object.Ref, port int32) string {
	live, _ := client.Get(ctx, cluster.Services, ref)
	if live == nil {
		return ""
	}
	service, _ := object.As[corev1.Service](live.Object)
	for _, candidate := range service.Spec.Ports {
		if candidate.Port == port {
			return candidate.Name
		}
	}
	return ""
}
