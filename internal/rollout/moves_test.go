package rollout_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
)

// move is a ConfigMap with a hand edit, which release a has installed and release b ships with other defaults.
type move struct {
	*env
	before *object.Object
	a, b   rollout.ApplyRequest
}

var movedAtFirst = placedConfigMap("moved", "colour: red, size: small, old: 'yes'")

func beginMove(t *testing.T) *move {
	m := &move{env: beginWithoutControllers(t)}
	m.applyAll(m.release("a", placedConfigMap("a", ""), movedAtFirst), m.release("b", placedConfigMap("b", "")))
	m.before = m.Object(movedAtFirst)
	m.merge(m.before, `{"data": {"colour": "mine"}}`)
	m.a = m.release("a", placedConfigMap("a", ""))
	m.b = m.release("b", placedConfigMap("b", ""), placedConfigMap("moved", "colour: red, size: big"))
	return m
}

func (e *env) applyAll(requests ...rollout.ApplyRequest) {
	e.Helper()
	for _, result := range e.installer.ApplyAll(e.Context(), requests) {
		e.succeeds(result)
	}
}

func (m *move) finish() {
	m.Helper()
	m.connect(m.Config)
	m.applyAll(m.a, m.b)
	live := m.Live(m.before)
	if live == nil || live.GetUID() != m.before.GetUID() || object.ReleaseOf(live) != "b" {
		m.Fatalf("got %v", live)
	}
	if data := object.StringMap(live.Object, "data"); len(data) != 2 || data["colour"] != "mine" || data["size"] != "big" {
		m.Errorf("got %v", data)
	}
	config, writes := m.RecordWrites(m.Config)
	m.connect(config)
	if m.applyAll(m.a, m.b); len(writes()) > 0 {
		m.Errorf("the next run wrote %v", writes())
	}
}

var orders = map[string]func(*move){
	"giver first":  func(m *move) { m.b.Release.DependsOn = []string{"a"} },
	"taker first":  func(m *move) { m.a.Release.DependsOn = []string{"b"} },
	"side by side": func(*move) {},
	"replace": func(m *move) {
		m.b.Release.DependsOn = []string{"a"}
		m.a.Options.Strategy, m.b.Options.Strategy = plan.Replacing, plan.Replacing
	},
}

func TestMovedObjectKeepsItsUIDAndItsEdits(t *testing.T) {
	t.Parallel()
	for name, order := range orders {
		t.Run(name, func(t *testing.T) {
			m := beginMove(t)
			order(m)
			m.finish()
		})
	}
}

func TestMoveTellsEditsByTheGiversRevision(t *testing.T) {
	t.Parallel()
	for how, edit := range map[string]func(*move){
		"kubectl apply": func(m *move) {
			m.merge(m.before, `{"data": {"colour": "other"}}`)
			m.mergeAs(kubectlApply, m.before, `{"data": {"colour": "mine"}}`)
		},
		"lost managedFields": func(m *move) { m.merge(m.before, loseManagedFields) },
		"lost managedFields, and an apply since": func(m *move) {
			m.merge(m.before, loseManagedFields)
			m.applyAll(m.release("a", placedConfigMap("a", ""), movedAtFirst))
		},
	} {
		for _, order := range []string{"giver first", "taker first"} {
			t.Run(how+", "+order, func(t *testing.T) {
				m := beginMove(t)
				edit(m)
				orders[order](m)
				m.finish()
			})
		}
	}
}

func TestMovedSecretKeepsAnEditAndLosesADroppedKey(t *testing.T) {
	e := beginWithoutControllers(t)
	secret := func(data string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: moved}, stringData: {` + data + `}}`
	}
	e.applyAll(e.release("a", placedConfigMap("a", ""), secret("password: default, old: a")))
	e.mergeAs(kubectlApply, e.Object(secret("")), `{"data": {"password": "bWluZQ=="}}`)
	e.applyAll(e.release("a", placedConfigMap("a", "")), e.release("b", secret("password: default")))
	if data := object.StringMap(e.Live(e.Object(secret(""))).Object, "data"); len(data) != 1 || data["password"] != "bWluZQ==" {
		t.Errorf("got %v", data)
	}
}

func TestMovedJobRunsAgainOnlyWithAnotherContent(t *testing.T) {
	t.Parallel()
	job := func(image string) string {
		return `{apiVersion: batch/v1, kind: Job, metadata: {namespace: NAME, name: init}, spec: {ttlSecondsAfterFinished: 60,
			template: {spec: {restartPolicy: Never, containers: [{name: a, image: ` + image + `}]}}}}`
	}
	for name, test := range map[string]struct {
		order, image string
		gone, runs   bool
	}{
		"still there":           {"taker first", "a", false, false},
		"gone, giver first":     {"giver first", "a", true, false},
		"gone, taker first":     {"taker first", "a", true, false},
		"gone, another content": {"giver first", "b", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := &move{env: beginWithoutControllers(t)}
			m.RunControllers(m.Name)
			m.applyAll(m.release("a", placedConfigMap("a", ""), job("a")))
			before := m.Live(m.Object(job("a")))
			if test.gone {
				m.Check(m.Client.Delete(t.Context(), before, client.PropagationPolicy("Background")))
			}
			m.a, m.b = m.release("a", placedConfigMap("a", "")), m.release("b", job(test.image))
			orders[test.order](m)
			m.applyAll(m.a, m.b)
			m.applyAll(m.a, m.b)
			if live := m.Live(before); (live != nil && live.GetUID() != before.GetUID()) != test.runs {
				t.Errorf("got %v", live)
			}
		})
	}
}

func TestMoveThatIsStoppedAfterEachWriteIsFinished(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"giver first", "taker first"} {
		t.Run(name, func(t *testing.T) {
			m := beginMove(t)
			orders[name](m)
			// Each run gets one write to the object further. After it, as after a kill, nothing is recorded.
			for stopped := true; stopped; {
				var dead atomic.Bool
				ctx, stop := context.WithCancel(t.Context())
				m.connect(m.Proxy(m.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					// The lock is still given back, so that the next run need not wait it out.
					if dead.Load() && !strings.Contains(r.URL.Path, "/leases") {
						http.Error(w, "killed", http.StatusForbidden)
						return
					}
					version := m.Live(m.before).GetResourceVersion()
					next.ServeHTTP(w, r)
					if apiserver.IsWrite(r) && m.Live(m.before).GetResourceVersion() != version {
						dead.Store(true)
						stop()
					}
				}))
				m.installer.ApplyAll(ctx, []rollout.ApplyRequest{m.a, m.b})
				stop()
				stopped = dead.Load()
			}
			m.finish()
		})
	}
}

func TestOneReleaseOfAConfigHandsOverAndCanTakeBack(t *testing.T) {
	m := beginMove(t)
	m.a.Siblings.Load = func(context.Context, gather.Reader) ([]record.Release, error) {
		return nil, errors.New("no such file")
	}
	if _, refused := errors.AsType[check.Refusal](m.installer.Apply(t.Context(), m.a).Err); !refused {
		t.Error("it pruned without knowing what the others ship")
	}
	m.a.Siblings.Load = func(context.Context, gather.Reader) ([]record.Release, error) {
		return []record.Release{m.b.Release}, nil
	}
	m.applyAll(m.a)
	m.applyAll(m.release("a", placedConfigMap("a", ""), movedAtFirst))
	if live := m.Live(m.before); live == nil || live.GetUID() != m.before.GetUID() || object.ReleaseOf(live) != "a" {
		t.Errorf("got %v", live)
	}
}

func TestMovedWebhookIsProvenByItsNewRelease(t *testing.T) {
	e := beginWithoutControllers(t)
	e.RunControllers(e.Name)
	// A webhook is cluster-wide, so other tests' releases of the same name would take it for theirs.
	giver, taker := e.Name+"-a", e.Name+"-b"
	server := e.Webhook(e.Name, "server")
	parts := []string{server.Guard(), server.Service(), workloadAs("server", "default")}
	e.applyAll(e.release(giver, append(parts, placedConfigMap("a", ""))...))
	before := e.Live(e.Object(server.Guard()))
	a, b := e.release(giver, placedConfigMap("a", "")), e.release(taker, parts...)
	a.Release.DependsOn = []string{taker}
	results := e.installer.ApplyAll(t.Context(), []rollout.ApplyRequest{a, b})
	e.succeeds(results[0])
	after := e.Live(before)
	if len(results[1].Webhooks) != 1 || after == nil || after.GetUID() != before.GetUID() || object.ReleaseOf(after) != taker {
		t.Errorf("got %v, with the webhooks %v", after, results[1].Webhooks)
	}
}
