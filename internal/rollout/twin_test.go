package rollout_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/webhook"
)

const failingOpen = "  failurePolicy: Ignore\n"

func (e *env) twins() []registrationv1.ValidatingWebhookConfiguration {
	var list registrationv1.ValidatingWebhookConfigurationList
	e.Check(e.Client.List(e.Context(), &list, client.MatchingLabels{webhook.TwinOfLabel: e.Name}))
	return list.Items
}

func TestWebhookThatFailsOpenIsProvenOnceForEachSetOfPods(t *testing.T) {
	for _, kind := range []string{"Validating", "Mutating"} {
		t.Run(kind, func(t *testing.T) {
			e := begin(t)
			server := e.Webhook(e.Name, "server")
			release := []string{strings.Replace(server.Guard(), "Validating", kind, 1) + failingOpen, server.Service(), serverDeployment}
			for _, change := range []string{"", `[{op: replace, path: /endpoints/0/addresses, value: [192.0.2.2]}]`} {
				if change != "" {
					e.Check(e.edit(named("discovery.k8s.io/v1", "EndpointSlice", "server", ""), change))
				}
				if result := e.apply(release...); result.Webhooks[0].Proof != webhook.Proven || !strings.Contains(fmt.Sprint(result.Changes), "twin") {
					t.Errorf("webhooks: %v, changes: %v", result.Webhooks, result.Changes)
				}
				if result := e.try(release...); result.Webhooks[0].Proof != webhook.Proven || len(e.twins()) > 0 {
					t.Errorf("the no-op has %v, and %d twins are left", result.Webhooks, len(e.twins()))
				}
			}
		})
	}
}

func TestWebhookThatFailsOpenWithAWrongCAFailsTheRun(t *testing.T) {
	e := begin(t)
	server, other := e.Webhook(e.Name, "server"), e.Webhook(e.Name, "unused")
	encode := base64.StdEncoding.EncodeToString
	guard := strings.Replace(server.Guard(), encode(server.CA), encode(other.CA), 1) + failingOpen
	request := e.request(guard, server.Service(), serverDeployment)
	ctx, cancel := context.WithCancelCause(t.Context())
	e.installer.Report = func(event apply.Event) {
		if strings.Contains(event.Text, "no answer (certificate)") {
			cancel(cluster.ErrTimeout)
		}
	}
	result := e.installer.Apply(ctx, request)
	if text := fmt.Sprint(result.Err); !strings.Contains(text, "x509") || strings.Contains(text, "twin") || len(e.twins()) > 0 {
		t.Errorf("got %v, and %d twins are left", result.Err, len(e.twins()))
	}
}

func TestLeftTwinStopsNothingAndGoesWithTheNextRun(t *testing.T) {
	for _, next := range []string{"apply", "uninstall"} {
		t.Run(next, func(t *testing.T) {
			e := begin(t)
			server := e.Webhook(e.Name, "server")
			release := []string{server.Guard() + failingOpen, server.Service(), serverDeployment}
			restore := e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "twin") {
					http.Error(w, "no", http.StatusForbidden)
					return
				}
				next.ServeHTTP(w, r)
			})
			if result := e.try(release...); result.Err == nil || len(e.twins()) != 1 {
				t.Fatalf("got %v, and %d twins", result.Err, len(e.twins()))
			}
			restore()
			server.Down()
			e.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: anothers}}`)
			if server.Allow(); next == "apply" {
				e.apply(release...)
			} else {
				e.Check(e.installer.Uninstall(t.Context(), e.uninstallRequest()).Err)
			}
			if len(e.twins()) > 0 {
				t.Error("the twin is left")
			}
		})
	}
}

func TestRoleWithoutTheRightToMakeATwinStillInstalls(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "twin") {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	result := e.apply(server.Guard()+failingOpen, server.Service(), serverDeployment)
	if hook := result.Webhooks[0]; hook.Proof != webhook.Unverified || !strings.Contains(hook.Detail, "refused its twin") {
		t.Errorf("got %v", hook)
	}
}

func TestGateThatAnOperatorStripsIsReported(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/deployments/") {
			_ = e.edit(server.Guard(), `[{op: remove, path: /webhooks/0/matchConditions}]`)
		}
		next.ServeHTTP(w, r)
	})
	if result := e.apply(server.Guard(), server.Service(), serverDeployment); !slices.Equal(codesOf(result), []check.Code{check.GateStripped}) {
		t.Errorf("findings: %v", result.Findings)
	}
}
