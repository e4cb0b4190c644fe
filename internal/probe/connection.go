package probe

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	knet "k8s.io/apimachinery/pkg/util/net"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	connectTimeout = 10 * time.Second
	connectTries   = 5
)

// unreachable are the API server's words for a Service that it cannot connect to.
var unreachable = []string{"error trying to reach service", "no endpoints available", "no service port",
	"Address is not allowed", "No agent available", "proxy error from"}

// Connection checks that the API server can open a TLS connection to a Service.
func Connection(ctx context.Context, client *cluster.Client, service object.Ref, port int32) (webhook.Answer, error) {
	err := getThroughProxy(ctx, client, service, port)
	var status apierrors.APIStatus
	switch {
	case ctx.Err() != nil:
		return webhook.Answer{}, context.Cause(ctx)
	case apierrors.IsForbidden(err) && cluster.Mentions(err, "services/proxy"):
		return webhook.Answer{Proof: webhook.Unverified, Detail: webhook.NeedsProxy}, nil
	case cluster.Mentions(err, "certificate required", "bad certificate"):
		// The server is there, and wants the client certificate that a real call has.
	case cluster.Mentions(err, fmt.Sprintf("services %q not found", service.Name)):
		// The proxy says this too of a Service that has only EndpointSlices, which a webhook call can use.
		if endpoints, listErr := client.Endpoints(ctx, service); listErr != nil || len(endpoints.Replicas("")) > 0 {
			detail := "no probe can tell, and the connection to a Service without an Endpoints object cannot be checked"
			return webhook.Answer{Proof: webhook.Unverified, Detail: detail}, listErr
		}
		fallthrough
	case cluster.Mentions(err, unreachable...), err != nil && !errors.As(err, &status):
		return webhook.Answer{Proof: webhook.Down, Detail: err.Error()}, nil
	case mayBeTheAPIServers(err):
		detail := "no probe can tell, and the connection check got: " + err.Error()
		return webhook.Answer{Proof: webhook.Unverified, Detail: detail}, nil
	}
	return webhook.Answer{Proof: webhook.Reachable}, nil
}

func getThroughProxy(ctx context.Context, client *cluster.Client, service object.Ref, port int32) (reply error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	name, tries := knet.JoinSchemeNamePort("https", service.Name, strconv.Itoa(int(port))), 0
	_ = client.Retry(ctx, func() error {
		reply = client.Typed.CoreV1().RESTClient().Get().Namespace(service.Namespace).
			Resource("services").SubResource("proxy").Name(name).MaxRetries(0).Do(ctx).Error()
		if tries++; tries < connectTries && mayBeTheAPIServers(reply) {
			return reply
		}
		return nil
	})
	return reply
}

// mayBeTheAPIServers reports whether a reply could be a passing error of the API server, and not the pod's answer.
func mayBeTheAPIServers(err error) bool {
	return err != nil && cluster.MayHeal(err) && !cluster.Mentions(err, unreachable...) &&
		(!apierrors.IsUnexpectedServerError(err) || apierrors.IsTooManyRequests(err))
}

// RefusesNew returns the reply with which a server's pods refuse a new connection, or "". A probe can still pass then, over
// the API server's open connection to a port that the Service no longer has. It asks only if no pod has shown a certificate.
func RefusesNew(ctx context.Context, client *cluster.Client, to webhook.Address, replicas []webhook.Served) (string, error) {
	if !webhook.NoneShakesHands(replicas) {
		return "", nil
	}
	answer, err := Connection(ctx, client, to.Service, to.Port)
	if answer.Proof == webhook.Down && strings.Contains(answer.Detail, "connection refused") {
		return answer.Detail, err
	}
	return "", err
}
