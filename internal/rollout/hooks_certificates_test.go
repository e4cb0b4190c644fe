package rollout_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

const (
	serverPods = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: server, namespace: NAME-server},
		spec: {selector: {matchLabels: {app: server}}, template: {metadata: {labels: {app: server}},
		spec: {containers: [{name: a, image: a}], volumes: [{name: a, secret: {secretName: certificate}}]}}}}`
	serverSecret = `{apiVersion: v1, kind: Secret, metadata: {name: certificate, namespace: NAME-server}}`
)

// admission has ingress-nginx's shape: a pre hook makes the server's Secret, and a post hook writes its CA into the webhook.
// The server has a namespace of its own, since the controllers there would end any Job at once.
type admission struct {
	*env
	namespace, configuration, service string

	mu              sync.Mutex
	server          *apiserver.Webhook
	stopControllers func()
}

func beginAdmission(t *testing.T) *admission {
	a := &admission{env: beginWithJobs(t)}
	a.namespace = a.Create(`{apiVersion: v1, kind: Namespace, metadata: {name: NAME-server}}`).GetName()
	a.server = a.Webhook(a.namespace, "server")
	a.configuration, a.service = strings.Replace(a.server.Guard(), base64.StdEncoding.EncodeToString(a.server.CA), `""`, 1), a.server.Service()
	a.jobs.script("make", a.makeSecret)
	a.jobs.script("patch", a.patchCA)
	return a
}

func (a *admission) release(version int) pass {
	return a.applying(append(account("pre-install,pre-upgrade,post-install,post-upgrade", "*", "secrets, validatingwebhookconfigurations"),
		a.configuration, a.service, serverPods, settings(version), job("unrelated", "post-install,post-upgrade", succeeded),
		jobAs("runner", "make", "pre-install,pre-upgrade", succeeded), jobAs("runner", "patch", "post-install,post-upgrade", succeeded))...)
}

// makeSecret also lets the server start, with the new certificate.
func (a *admission) makeSecret() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.find(serverSecret) != nil {
		return true
	}
	a.server.Down()
	a.server = a.Webhook(a.namespace, "server")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: "certificate"}, Data: map[string][]byte{"ca": a.server.CA}}
	a.stopControllers = a.RunControllers(a.namespace)
	return a.Client.Create(a.Context(), secret) == nil
}

func (a *admission) patchCA() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.setCA(base64.StdEncoding.EncodeToString(a.server.CA)) == nil
}

func (a *admission) setCA(encoded string) error {
	patch := `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "` + encoded + `"}]`
	return a.Client.Patch(a.Context(), a.Object(a.configuration), client.RawPatch(types.JSONPatchType, []byte(patch)), client.FieldOwner("certgen"))
}

func (a *admission) loseSecretAndPods() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopControllers()
	a.server.Down()
	a.Check(a.Client.Delete(a.Context(), a.find(serverSecret)))
	a.Check(a.Client.DeleteAllOf(a.Context(), &discoveryv1.EndpointSlice{}, client.InNamespace(a.namespace)))
}

func (a *admission) wantUsable(release pass) {
	a.Helper()
	if live := webhook.Webhooks(a.find(a.configuration))[0]; live.State() != webhook.Armed {
		a.Errorf("the webhook is %s", live.State())
	}
	a.Check(a.Client.Create(a.Context(), a.Object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: NAME}}`), client.DryRunAll))
	a.wantLive(account("pre-install", "", "")[:1])
	a.wantIdle(release)
}

func TestHookThatSuppliesACAStartsEarly(t *testing.T) {
	a := beginAdmission(t)
	stageAndReason := func(o outcome) string {
		at := slices.IndexFunc(o.Changes, func(c apply.Change) bool { return c.Action == plan.Run && strings.HasSuffix(c.Object, "/patch") })
		return string(o.Changes[at].Stage) + ": " + strings.ReplaceAll(o.Changes[at].Reason, a.Name, "NAME")
	}
	for _, step := range []struct {
		before  func()
		version int
		started []string
		want    string
	}{
		{func() {}, 1, []string{"make", "patch", "unrelated"},
			"workloads: post-install hook; starts early, since webhook NAME.guard.test has no CA"},
		{func() {}, 2, []string{"make", "patch", "unrelated"}, "post-install: post-upgrade hook"},
		{func() { a.Check(a.setCA("")) }, 2, []string{"patch"},
			"workloads: post-install hook; runs again, since webhook NAME.guard.test has no CA"},
		{a.loseSecretAndPods, 2, []string{"make", "patch"},
			"workloads: post-install hook; runs again, since webhook NAME.guard.test needs the CA of a new Secret/NAME-server/certificate"},
		{a.loseSecretAndPods, 3, []string{"make", "patch", "unrelated"},
			"workloads: post-upgrade hook; starts early, since webhook NAME.guard.test needs the CA of a new Secret/NAME-server/certificate"},
	} {
		step.before()
		if got := stageAndReason(a.starts(a.release(step.version), step.started...)); got != step.want {
			t.Errorf("got  %s\nwant %s", got, step.want)
		}
		a.wantUsable(a.release(step.version))
	}
}

func TestKillBetweenTheNewSecretAndItsCA(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		version int
		started []string
	}{"a drift repair": {1, []string{"patch"}}, "an upgrade": {2, []string{"patch", "unrelated"}}} {
		t.Run(name, func(t *testing.T) {
			a := beginAdmission(t)
			a.starts(a.release(1), "make", "patch", "unrelated")
			a.loseSecretAndPods()
			a.kill(a.release(test.version), endsWith("DELETE", "/jobs/make"))
			a.wantStarted("make")
			a.starts(a.release(test.version), test.started...)
			a.wantUsable(a.release(test.version))
		})
	}
}
