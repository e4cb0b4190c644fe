package compat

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

// release is one copy of the release in testdata/input, with the webhook server and controllers that it needs.
// Its name is fixed, because stored state holds names and checksums of them.
type release struct {
	*apiserver.Env
	*shell
	webhook *apiserver.Webhook
	// config is the installer's connection.
	config *rest.Config
}

func newRelease(t *testing.T, name string) *release {
	r := &release{Env: apiserver.New(t), shell: newShell(t, name)}
	r.webhook = r.Webhook(name, "server")
	r.refuseColour("plaid")
	r.config = r.Proxy(r.Config, r.injectCA)
	r.RunControllers(name)
	r.removeLeftovers()
	return r
}

func (r *release) refuseColour(colour string) {
	r.webhook.Judge(func(request *admissionv1.AdmissionRequest) string {
		var configMap corev1.ConfigMap
		if json.Unmarshal(request.Object.Raw, &configMap) != nil || configMap.Data["colour"] == colour {
			return colour + " is refused"
		}
		return ""
	})
}

// injectCA fills in the caBundle, as a webhook's pod does, once the installer has written the configuration.
func (r *release) injectCA(w http.ResponseWriter, request *http.Request, next http.Handler) {
	next.ServeHTTP(w, request)
	if apiserver.IsWrite(request) && strings.Contains(request.URL.Path, "/validatingwebhookconfigurations") {
		ca, _ := json.Marshal(r.webhook.CA)
		patch := fmt.Appendf(nil, `[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":%s}]`, ca)
		// It fails if the write was a delete, and then there is nothing to fill in.
		_ = r.Client.Patch(context.Background(), r.configuration(), client.RawPatch(types.JSONPatchType, patch),
			client.FieldOwner("webhook"))
	}
}

func (r *release) configuration() *registrationv1.ValidatingWebhookConfiguration {
	return &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: r.name}}
}

// removeLeftovers frees the release's names, which are taken only under -record or -count. Deleting a Namespace is
// slow, so no test does it at its end.
func (r *release) removeLeftovers() {
	stop := r.RunControllers(r.stateNamespace())
	defer stop()
	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(crdKind)
	crd.SetName(r.expand("lamps.NAME.compat.test"))
	for _, o := range []client.Object{
		r.configuration(), crd,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.name}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.stateNamespace()}},
	} {
		r.Eventually(o.GetName()+" is gone", func() bool {
			return apierrors.IsNotFound(r.Client.Delete(context.Background(), o))
		})
	}
}

func (r *release) connect(config *rest.Config) string { return "KUBECONFIG=" + r.Kubeconfig(config) }

// exits runs the installer on the cluster, and returns stdout.
func (r *release) exits(code int, line string) string {
	r.Helper()
	return r.run(code, line, r.connect(r.config))
}

// addsOnlyTheSummary is writesNothing for state from before there was a summary ConfigMap.
func (r *release) addsOnlyTheSummary(line string) {
	r.Helper()
	config, writes := r.RecordWrites(r.config)
	r.run(0, line, r.connect(config))
	isSummary := func(write string) bool {
		return strings.HasPrefix(write, "POST ") && strings.HasSuffix(write, "/configmaps")
	}
	if all := writes(); len(all) > 1 || (len(all) == 1 && !isSummary(all[0])) {
		r.Errorf("installer %s wrote:\n%s", line, strings.Join(all, "\n"))
	}
}

// writesNothing fails the test unless the command succeeds and no write of it reaches the server.
func (r *release) writesNothing(line string) {
	r.Helper()
	config, writes := r.RecordWrites(r.config)
	if r.run(0, line, r.connect(config)); len(writes()) > 0 {
		r.Errorf("installer %s wrote:\n%s", line, strings.Join(writes(), "\n"))
	}
}

// killAfter kills the installer once the write with that method and end of path has taken effect.
func (r *release) killAfter(method, pathEnd, line string) {
	r.Helper()
	ctx, kill := context.WithCancel(r.Context())
	defer kill()
	var oneAtATime sync.Mutex
	config := r.Proxy(r.config, func(w http.ResponseWriter, request *http.Request, next http.Handler) {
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
	if code, _ := r.execute(ctx, line, r.connect(config)); code != -1 {
		r.Fatalf("exit code %d before the kill", code)
	}
}

func (r *release) configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.name, Name: name}}
}

// editByHand sets the level in the ConfigMap logging, as kubectl edit would.
func (r *release) editByHand() {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"data":{"level":"edited"}}`))
	r.Check(r.Client.Patch(r.Context(), r.configMap("logging"), patch, client.FieldOwner("kubectl-edit")))
}

// refusesOthers reports whether the webhook keeps out another user's bad ConfigMap, by a denial or by failing closed.
func (r *release) refusesOthers() bool {
	bad := r.configMap("bad")
	bad.Data = map[string]string{"colour": "plaid"}
	err := r.Client.Create(r.Context(), bad, client.DryRunAll)
	return err != nil && strings.Contains(err.Error(), r.expand("config.NAME.compat.test"))
}
