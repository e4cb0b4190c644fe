package rollout_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/doctor"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

const serverDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: server}, spec: {selector: {matchLabels: {app: server}},
	template: {metadata: {labels: {app: server}}, spec: {containers: [{name: a, image: a}]}}}}`

func TestSelectorFollowsTheReleaseThoughAControllerOwnsIt(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	withSelector := func(selector string) []string {
		return []string{server.Guard() + "  objectSelector: {" + selector + "}", server.Service(), serverDeployment}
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
	wantSelector("map[matchLabels:map[a:two controller:x]]")
	e.apply(withSelector("matchLabels: {a: three}")...)
	wantSelector("map[matchLabels:map[a:three controller:x]]")

	// Someone switches it off, and the controller adds its term again.
	controllerWrites(`"off": "x", "other": "x"`)
	e.apply(withSelector("matchLabels: {a: three}")...)
	wantSelector("map[matchLabels:map[a:three]]")

	controllerWrites(`"a": "three", "controller": "x"`)
	e.apply(server.Guard(), server.Service(), serverDeployment)
	wantSelector("map[matchLabels:map[controller:x]]")

	// A controller that will not let a shipped term stand is reported, and not fought.
	e.connect(e.Proxy(e.user, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "webhookconfigurations/") {
			controllerWrites(`"controller": "x"`)
		}
		next.ServeHTTP(w, r)
	}))
	for _, changes := range []int{1, 0} {
		result := e.mustApply(withSelector("matchLabels: {a: four}")...)
		if !slices.Equal(codesOf(result), []check.Code{check.FieldNotApplied}) || len(result.Changes) != changes {
			t.Errorf("got the findings %v and the changes %v", result.Findings, result.Changes)
		}
	}
}

func TestReleaseUnderASecondNameIsOnlyAsHealthyAsItsWebhook(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := []string{server.Guard(), server.Service(), serverDeployment}
	e.apply(release...)
	second := e.release("second", release...)
	if result := e.installer.Apply(t.Context(), second); result.Err != nil || len(result.Webhooks) != 1 {
		t.Fatalf("got %v, webhooks: %v", result.Err, result.Webhooks)
	}

	server.Down()
	record, err := e.installer.Reader().Record(t.Context(), second.Request)
	e.Check(err)
	status, err := doctor.StatusOf(t.Context(), e.installer, second, record)
	if e.Check(err); status.Healthy() || !strings.Contains(strings.Join(status.Problems, " "), "webhook "+e.Name) {
		t.Errorf("problems: %v", status.Problems)
	}
	if owner := object.ReleaseOf(e.find(server.Guard())); owner != e.Name {
		t.Errorf("the webhook now belongs to %s", owner)
	}
}

func TestDroppedFieldsGoThoughASilentWebhookPreventsTheDryRun(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	guard := strings.NewReplacer(`apiGroups: [""]`, `apiGroups: ["", apps]`, "[configmaps]", "[deployments, services]").Replace(server.Guard())
	e.apply(guard, server.Service(), serverDeployment, deployment("serviceAccountName: app,", ""), service("web", "clusterIP: None, "+port80))
	server.Down()
	app := e.find(deployment("", ""))
	e.standIn(func(ctx context.Context) {
		if e.Client.Get(ctx, client.ObjectKeyFromObject(app), app) == nil && app.GetGeneration() > 1 {
			server.Allow()
		}
	})
	to := []string{deployment("", "args: [a]"), service("web", port80), guard, server.Service(), serverDeployment}
	e.apply(to...)
	if account, ip := e.field(to[0], "/spec/template/spec/serviceAccountName"), e.field(to[1], "/spec/clusterIP"); account == "app" || ip == "None" {
		t.Errorf("the account is %s, and the cluster IP %s", account, ip)
	}
}

func TestWebhookThatSomeonePointedAtAURLCallsItsServiceAgain(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	release := []string{server.Guard(), server.Service(), serverDeployment}
	e.apply(release...)
	e.Check(e.edit(release[0], `[{op: remove, path: /webhooks/0/clientConfig/service},
		{op: add, path: /webhooks/0/clientConfig/url, value: "`+server.URL+`"}]`))
	if e.apply(release...); e.field(release[0], "/webhooks/0/clientConfig/url") != "<nil>" {
		t.Error("it still calls the URL")
	}
}

func TestAdoptionBringsNewRulesThoughAControllerOwnsThem(t *testing.T) {
	e := begin(t)
	server := e.Webhook(e.Name, "server")
	live := e.Object(server.Guard())
	e.Check(e.Client.Create(t.Context(), live, client.FieldOwner("kubectl-client-side-apply")))
	patch := `[{"op": "add", "path": "/webhooks/0/rules/0/resources/-", "value": "podtemplates"}]`
	e.Check(e.Client.Patch(t.Context(), live, client.RawPatch(types.JSONPatchType, []byte(patch)), client.FieldOwner("webhook")))
	e.apply(strings.Replace(server.Guard(), "[configmaps]", "[configmaps, limitranges]", 1), server.Service(), serverDeployment)
	if got := e.field(server.Guard(), "/webhooks/0/rules/0/resources"); !strings.Contains(got, "limitranges") {
		t.Errorf("the rule is for %s", got)
	}
}

func TestOldCAStaysUntilAPersonHasFinishedTheRollout(t *testing.T) {
	e := begin(t)
	server, next := e.Webhook(e.Name, "server"), e.Webhook(e.Name, "unused")
	encode := base64.StdEncoding.EncodeToString
	release := func(ca []byte) []string {
		guard := strings.Replace(server.Guard(), encode(server.CA), encode(ca), 1)
		return []string{guard, server.Service(), serverDeployment, named("v1", "Secret", "tls", "data: {tls.crt: "+encode(ca)+"}")}
	}
	bundle := func() string { return e.field(server.Guard(), "/webhooks/0/clientConfig/caBundle") }
	e.apply(release(server.CA)...)
	e.Check(e.edit(serverDeployment, `spec: {paused: true}`))
	// The server keeps its old certificate, so this passes only while the old CA is trusted.
	if result := e.try(release(next.CA)...); result.Err != nil || bundle() != encode(slices.Concat(server.CA, next.CA)) {
		t.Fatalf("got %v, changes: %v", result.Err, result.Changes)
	}
	// The stand-in has replaced the pods.
	preview, err := e.installer.Preview(t.Context(), e.request(release(next.CA)...))
	if e.Check(err); len(preview.Plan.Steps(plan.Update)) != 1 || !strings.Contains(preview.Plan.Steps(plan.Update)[0].Reason, "the old CA goes") {
		t.Errorf("updates: %v", preview.Plan.Steps(plan.Update))
	}
}

// The API server's cache can miss the last write of a configuration, so the new rules must be in the one before it too.
func TestChangedWebhookIsWrittenTwice(t *testing.T) {
	for name, change := range map[string]func(e *env, guard string) (shipped, want string){
		"by the release": func(_ *env, guard string) (string, string) {
			return strings.Replace(guard, "[configmaps]", "[configmaps, podtemplates]", 1), "[configmaps podtemplates]"
		},
		"by hand": func(e *env, guard string) (string, string) {
			e.Check(e.edit(guard, "[{op: add, path: /webhooks/0/timeoutSeconds, value: 29}, {op: replace, path: /webhooks/0/sideEffects, value: NoneOnDryRun}]"))
			return guard, "[configmaps]"
		},
	} {
		for _, end := range []string{"finished", "killed", "interrupted"} {
			t.Run(name+" "+end, func(t *testing.T) {
				e := begin(t)
				server := e.Webhook(e.Name, "server")
				e.apply(server.Guard(), server.Service(), serverDeployment)
				others := e.Create(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration,
  metadata: {name: NAME, annotations: {` + object.RetryAnnotation + `: now}}}`)
				guard, rules := change(e, server.Guard())
				run, path := e.applying(guard, server.Service(), serverDeployment), "/validatingwebhookconfigurations/"+e.Name
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				first := e.kill(func(_ context.Context, i *rollout.Installer) *rollout.Result { return run(ctx, i) }, func(writes []string) bool {
					if end != "finished" && endsWith("PATCH", path)(writes) {
						interrupt()
					}
					return end == "killed" && ctx.Err() != nil
				})
				if end == "finished" && len(first.Changes) != 1 {
					t.Errorf("changes: %v", first.Changes)
				}
				second := e.run(run)
				e.Check(second.Err)
				writes := slices.DeleteFunc(append(first.writes, second.writes...), func(write string) bool { return !strings.HasSuffix(write, path) })
				if got := e.field(guard, "/webhooks/0/rules/0/resources"); len(writes) < 2 || got != rules {
					t.Errorf("the rules are %s after %q", got, writes)
				}
				if left := e.find(guard).GetAnnotations(); len(left) > 0 || len(e.Live(others).GetAnnotations()) == 0 {
					t.Errorf("it leaves %v, and on another's configuration %v", left, e.Live(others).GetAnnotations())
				}
				e.wantSettled(guard, server.Service(), serverDeployment)
			})
		}
	}
}
