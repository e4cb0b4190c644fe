package rollout_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
