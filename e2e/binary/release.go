package binary

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
)

// Release is one copy of the release in input, with the webhook server and controllers that it needs.
// Its name is fixed, because stored state holds names and checksums of them.
type Release struct {
	*apiserver.Env
	*Shell
	Server *apiserver.Webhook
	// Connection is the installer's connection.
	Connection *rest.Config
}

// NewRelease installs nothing yet.
func NewRelease(t *testing.T, program Program, name string) *Release {
	r := &Release{Env: apiserver.New(t), Shell: NewShell(t, program, name)}
	r.Server = r.Webhook(name, "server")
	r.RefuseColour("plaid")
	r.Connection = r.Proxy(r.Config, r.injectCA)
	r.RunControllers(name)
	r.removeLeftovers()
	return r
}

func (r *Release) RefuseColour(colour string) {
	r.Server.Judge(func(request *admissionv1.AdmissionRequest) string {
		var configMap corev1.ConfigMap
		if json.Unmarshal(request.Object.Raw, &configMap) != nil || configMap.Data["colour"] == colour {
			return colour + " is refused"
		}
		return ""
	})
}

// injectCA fills in the caBundle, as a webhook's pod does, once the installer has written the configuration.
func (r *Release) injectCA(w http.ResponseWriter, request *http.Request, next http.Handler) {
	next.ServeHTTP(w, request)
	if apiserver.IsWrite(request) && strings.Contains(request.URL.Path, "/validatingwebhookconfigurations") {
		ca, _ := json.Marshal(r.Server.CA)
		patch := fmt.Appendf(nil, `[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":%s}]`, ca)
		// It fails if the write was a delete, and then there is nothing to fill in.
		_ = r.Client.Patch(context.Background(), r.Configuration(), client.RawPatch(types.JSONPatchType, patch),
			client.FieldOwner("webhook"))
	}
}

func (r *Release) Configuration() *registrationv1.ValidatingWebhookConfiguration {
	return &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: r.ID}}
}

// removeLeftovers frees the release's names, which are taken only under -record or -count. Deleting a Namespace is
// slow, so no test does it at its end.
func (r *Release) removeLeftovers() {
	stop := r.RunControllers(r.StateNamespace())
	defer stop()
	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(CRDKind)
	crd.SetName(r.Expand("lamps.NAME.compat.test"))
	for _, o := range []client.Object{
		r.Configuration(), crd,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.ID}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.StateNamespace()}},
	} {
		r.Eventually(o.GetName()+" is gone", func() bool {
			return apierrors.IsNotFound(r.Client.Delete(context.Background(), o))
		})
	}
}

func (r *Release) Connect(config *rest.Config) string { return "KUBECONFIG=" + r.Kubeconfig(config) }

// Exits runs the installer on the cluster, and returns stdout.
func (r *Release) Exits(code int, line string) string {
	r.Helper()
	return r.Run(code, line, r.Connect(r.Connection))
}

// AddsOnlyTheSummary is writesNothing for state from before there was a summary ConfigMap.
func (r *Release) AddsOnlyTheSummary(line string) {
	r.Helper()
	config, writes := r.RecordWrites(r.Connection)
	r.Run(0, line, r.Connect(config))
	isSummary := func(write string) bool {
		return strings.HasPrefix(write, "POST ") && strings.HasSuffix(write, "/configmaps")
	}
	if all := writes(); len(all) > 1 || (len(all) == 1 && !isSummary(all[0])) {
		r.Errorf("installer %s wrote:\n%s", line, strings.Join(all, "\n"))
	}
}

// WritesNothing fails the test unless the command succeeds and no write of it reaches the server.
func (r *Release) WritesNothing(line string) {
	r.Helper()
	config, writes := r.RecordWrites(r.Connection)
	if r.Run(0, line, r.Connect(config)); len(writes()) > 0 {
		r.Errorf("installer %s wrote:\n%s", line, strings.Join(writes(), "\n"))
	}
}

// KillAfter kills the installer once the write with that method and end of path has taken effect.
func (r *Release) KillAfter(method, pathEnd, line string) {
	r.Helper()
	ctx, kill := context.WithCancel(r.Context())
	defer kill()
	var oneAtATime sync.Mutex
	config := r.Proxy(r.Connection, func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if apiserver.IsWrite(request) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
		}
		switch {
		case ctx.Err() != nil:
			panic(http.ErrAbortHandler)
		case apiserver.IsWrite(request) && request.Method == method && strings.HasSuffix(request.URL.Path, pathEnd):
			next.ServeHTTP(httptest.NewRecorder(), request)
			kill()
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, request)
	})
	if code, _ := r.Execute(ctx, line, r.Connect(config)); code != -1 {
		r.Fatalf("exit code %d before the kill", code)
	}
}

func (r *Release) ConfigMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.ID, Name: name}}
}

// EditByHand sets the level in the ConfigMap logging, as kubectl edit would.
func (r *Release) EditByHand() {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"data":{"level":"edited"}}`))
	r.Check(r.Client.Patch(r.Context(), r.ConfigMap("logging"), patch, client.FieldOwner("kubectl-edit")))
}

// RefusesOthers reports whether the webhook keeps out another user's bad ConfigMap, by a denial or by failing closed.
func (r *Release) RefusesOthers() bool {
	bad := r.ConfigMap("bad")
	bad.Data = map[string]string{"colour": "plaid"}
	err := r.Client.Create(r.Context(), bad, client.DryRunAll)
	return err != nil && strings.Contains(err.Error(), r.Expand("config.NAME.compat.test"))
}

// KillUnderExemption leaves an exempt webhook, and a journal that holds the previous colour.
func (r *Release) KillUnderExemption() {
	r.Server.Down()
	r.KillAfter(http.MethodPatch, "/configmaps/settings", "apply"+V2)
}
