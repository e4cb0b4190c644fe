package ordinary_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

const serverPods = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: server}, spec: {selector: {matchLabels: {app: server}},
	template: {metadata: {labels: {app: server}}, spec: {containers: [{name: a, image: a}]}}}}`

func TestSelectorFollowsTheReleaseThoughAControllerOwnsIt(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	withSelector := func(selector string) []string {
		return []string{server.Guard() + "  objectSelector: {" + selector + "}", server.Service(), serverPods}
	}
	controllerWrites := func(selector string) {
		patch := `[{"op": "replace", "path": "/webhooks/0/objectSelector", "value": {"matchLabels": {` + selector + `}}}]`
		raw := client.RawPatch(types.JSONPatchType, []byte(patch))
		e.Check(e.Client.Patch(t.Context(), e.find(server.Guard()), raw, client.FieldOwner("webhook")))
	}
	wantSelector := func(want string) {
		t.Helper()
		if got := e.field(server.Guard(), "/webhooks/0/objectSelector"); got != want {
			t.Errorf("the selector is %s, want %s", got, want)
		}
	}
	e.apply(withSelector("matchLabels: {a: one}")...)
	controllerWrites(`"a": "one", "controller": "x"`)
	e.wantSettled(withSelector("matchLabels: {a: one}")...)

	e.apply(withSelector("matchLabels: {a: two}")...)
	wantSelector("map[matchLabels:map[a:two]]")

	controllerWrites(`"controller": "x"`)
	if result := e.apply(withSelector("matchLabels: {a: two}")...); !slices.Equal(codesOf(result), []check.Code{check.FieldNotApplied}) {
		t.Errorf("the controller has dropped the release's term, and the findings are %v", result.Findings)
	}

	e.apply(server.Guard(), server.Service(), serverPods)
	wantSelector("map[]")
}

func TestReleaseUnderASecondNameIsOnlyAsHealthyAsItsWebhook(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := []string{server.Guard(), server.Service(), serverPods}
	e.apply(release...)
	second := e.request("second", release...)
	if result := e.installer.Apply(t.Context(), second); result.Err != nil || len(result.Webhooks) != 1 {
		t.Fatalf("got %v, webhooks: %v", result.Err, result.Webhooks)
	}

	server.Down()
	record, err := e.installer.Record(t.Context(), second)
	e.Check(err)
	status, err := e.installer.Status(t.Context(), second, record)
	if e.Check(err); status.Healthy() || !strings.Contains(strings.Join(status.Problems, " "), "webhook "+e.Name) {
		t.Errorf("problems: %v", status.Problems)
	}
	if owner := object.ReleaseOf(e.find(server.Guard())); owner != e.Name {
		t.Errorf("the webhook now belongs to %s", owner)
	}
}
