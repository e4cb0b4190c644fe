package rollout_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/object"
)

func TestValuesThatTheRecordDoesNotKnowAreDrift(t *testing.T) {
	e := begin(t)
	first := []string{deployment("tolerations: [{key: a}],", "args: [one]"), gadgetCRD(wide("v1"))}
	second := []string{
		deployment("tolerations: [{key: a, value: b}],", "args: [two], env: [{name: NEW, value: x}]"),
		strings.Replace(gadgetCRD(wide("v1")), "type: string", "type: string, maxLength: 9", 1),
	}
	e.apply(first...)
	// With another state namespace, the same manager writes and the first record learns nothing, as after a restore.
	elsewhere := e.request(second...)
	elsewhere.StateNamespace = e.Name + "-other"
	e.succeeds(e.installer.Apply(e.Context(), elsewhere))
	if !strings.Contains(e.field(first[1], "/spec/versions"), "maxLength") {
		t.Fatal("the schema has not changed")
	}
	e.apply(first...)
	for pointer, want := range map[string]string{"containers/0/args": "[one]", "containers/0/env": "<nil>", "tolerations": "[map[key:a]]"} {
		if got := e.field(first[0], "/spec/template/spec/"+pointer); got != want {
			t.Errorf("%s is %s, want %s", pointer, got, want)
		}
	}
	if got := e.field(first[1], "/spec/versions"); strings.Contains(got, "maxLength") {
		t.Errorf("the schema is %s", got)
	}
}

func TestDefaultsAndSpellingsAreNoDriftWhoeverOwnsThem(t *testing.T) {
	e := begin(t)
	release := []string{
		deployment("hostNetwork: false, volumes: [], dnsPolicy: '',", `resources: {limits: {cpu: 0.5, memory: 1024Mi}}, ports: [{containerPort: 80}],
			env: [{name: A, value: ""}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]`),
		named("v1", "LimitRange", "limits", "spec: {limits: [{type: Container, max: {cpu: 2000m}}]}"), service("web", port80),
	}
	e.apply(release...)
	for _, document := range release {
		e.Check(e.edit(document, `metadata: {managedFields: [{}]}`))
	}
	e.wantSettled(release...)
}

func TestWhatAPlatformAddsToAListStays(t *testing.T) {
	e := begin(t)
	account := func(fields string) string { return named("v1", "ServiceAccount", "app", fields) }
	wantAfter := func(fields, want string) {
		t.Helper()
		e.apply(account(fields))
		if got := e.field(account(""), "/imagePullSecrets"); got != want {
			t.Errorf("after %q the list is %s, want %s", fields, got, want)
		}
	}
	e.apply(account("imagePullSecrets: [{name: one}]"))
	added := client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/imagePullSecrets/-", "value": {"name": "theirs"}}]`))
	e.Check(e.Client.Patch(e.Context(), e.find(account("")), added, client.FieldOwner("platform")))
	e.wantSettled(account("imagePullSecrets: [{name: one}]"))
	wantAfter("imagePullSecrets: [{name: two}]", "[map[name:two] map[name:theirs]]")
	e.Check(e.edit(account(""), `[{op: add, path: /imagePullSecrets/-, value: {name: by-hand}}]`))
	wantAfter("imagePullSecrets: [{name: two}]", "[map[name:two] map[name:theirs]]")
	wantAfter("", "[map[name:theirs]]")
	wantAfter("imagePullSecrets: [{name: three}]", "[map[name:three] map[name:theirs]]")
}

func TestUnchangedCRDsAreNotReadAsJSON(t *testing.T) {
	e := begin(t)
	schema := `type: string, default: "<a>", enum: ["<a>", b], nullable: false`
	crd := strings.Replace(gadgetCRD(wide("v1")), "type: string", schema, 1)
	e.apply(crd)
	var reads atomic.Int64
	e.connect(e.Proxy(e.user, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "customresourcedefinitions") && !strings.Contains(r.Header.Get("Accept"), "protobuf") {
			reads.Add(1)
		}
		next.ServeHTTP(w, r)
	}))
	if result := e.mustApply(crd); reads.Load() > 0 || len(result.Changes) > 0 {
		t.Errorf("%d reads as JSON, and the changes %v", reads.Load(), result.Changes)
	}
}

// restore makes an object anew under a backup program's manager, as the other document has it.
func (e *env) restore(document, backup string) {
	e.Helper()
	restored := e.request(backup).Release.Objects(object.APIs{})[object.RefOf(e.find(document))]
	e.Check(e.Client.Delete(e.Context(), e.find(document)))
	e.Check(e.Client.Create(e.Context(), restored, client.FieldOwner("velero-server")))
}

func TestRestoredValuesAreDrift(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	policy := func(port string) string {
		return named("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {}, ingress: [{ports: [{"+port+"}]}]}")
	}
	sources := func(first, second string) string {
		return deployment("", "envFrom: [{configMapRef: {name: "+first+"}}, {configMapRef: {name: "+second+"}}]")
	}
	release := []string{policy("port: 80"), sources("a", "b"), server.Guard(), server.Service(), serverDeployment}
	e.apply(release...)
	e.restore(release[0], policy("port: 80, endPort: 9000"))
	e.restore(release[1], sources("b", "a"))
	e.restore(release[2], strings.Replace(server.Guard(), "[configmaps]", "[podtemplates]", 1))
	e.apply(release...)
	for n, want := range [][2]string{
		{"/spec/ingress/0/ports/0/endPort", "<nil>"}, {"/spec/template/spec/containers/0/envFrom/0/configMapRef/name", "a"}, {"/webhooks/0/rules/0/resources", "[configmaps]"},
	} {
		if got := e.field(release[n], want[0]); got != want[1] {
			t.Errorf("%s is %s, want %s", want[0], got, want[1])
		}
	}
}

func TestTextThatLooksLikeAQuantityIsText(t *testing.T) {
	for shipped, live := range map[string]string{"1.10": "1.1", "": "http://old.proxy", "1000m": "1"} {
		t.Run(live, func(t *testing.T) {
			e := begin(t)
			release := deployment("", "env: [{name: A, value: '"+shipped+"'}]")
			e.apply(release)
			e.Check(e.edit(release, "[{op: add, path: /spec/template/spec/containers/0/env/0/value, value: '"+live+"'}]"))
			e.Check(e.edit(release, `metadata: {managedFields: [{}]}`))
			e.apply(release)
			if got := e.field(release, "/spec/template/spec/containers/0/env/0/value"); got == live {
				t.Errorf("%q stays in place of %q", got, shipped)
			}
		})
	}
}

func TestWebhookThatAPersonSwitchesOffIsSwitchedOn(t *testing.T) {
	for _, field := range []string{"objectSelector, value: {matchLabels: {a: b}}", "matchConditions, value: [{name: never, expression: 'false'}]"} {
		t.Run(field[:14], func(t *testing.T) {
			e := begin(t)
			server := e.Webhook(e.Name, "server")
			release := []string{server.Guard(), server.Service(), serverDeployment}
			e.apply(release...)
			e.Check(e.edit(release[0], "[{op: add, path: /webhooks/0/"+field+"}]"))
			if e.status().Healthy() {
				t.Errorf("healthy with %s", field)
			}
			e.apply(release...)
			if got := e.field(release[0], "/webhooks/0/objectSelector") + e.field(release[0], "/webhooks/0/matchConditions"); got != "map[]<nil>" {
				t.Errorf("after %s: %s", field, got)
			}
		})
	}
}

func TestWhatAPlatformAddsAfterAFailedRunStays(t *testing.T) {
	e := begin(t)
	tolerating := func(key string) string { return deployment("tolerations: [{key: "+key+"}],", "") }
	e.apply(tolerating("one"))
	failing := e.request(tolerating("two"), named("v1", "Service", "typo", "spec: {}"))
	failing.SkipChecks, failing.Release.Documents[1].Object.Object["metadata"] = []string{"invalid-object"},
		map[string]any{"name": "typo", "annotations": map[string]any{object.StageAnnotation: "post-install"}}
	if result := e.installer.Apply(e.Context(), failing); result.Err == nil || e.field(tolerating(""), "/spec/template/spec/tolerations") != "[map[key:two]]" {
		t.Fatalf("the run should fail after its write: %v", result.Err)
	}
	added := client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "theirs"}}]`))
	e.Check(e.Client.Patch(e.Context(), e.find(tolerating("")), added, client.FieldOwner("platform")))
	e.apply(tolerating("one"))
	if got := e.field(tolerating(""), "/spec/template/spec/tolerations"); got != "[map[key:one] map[key:theirs]]" {
		t.Errorf("tolerations: %s", got)
	}
	if additions := e.status().Additions; len(additions) != 1 || !strings.Contains(additions[0].Path, "theirs") {
		t.Errorf("status lists %v", additions)
	}
}
