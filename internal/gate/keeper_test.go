package gate_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestMain(m *testing.M) { os.Exit(apiserver.Main(m)) }

const manager = "staged-installer:demo"

var ours = webhook.Exemption{Managers: []string{manager}}

// env has an armed webhook whose server is down.
type env struct {
	*apiserver.Env
	configuration *object.Object
	installer     *rest.Config
}

func begin(t *testing.T) env {
	t.Parallel()
	e := env{Env: apiserver.New(t)}
	server := e.Webhook(e.Name, "server")
	server.Down()
	e.Create(server.Service())
	e.configuration, e.installer = e.Create(server.Guard()), e.Admin("installer")
	e.Eventually("the webhook blocks", func() bool { return e.blocks(e.installer, manager) })
	return e
}

func (e env) client(config *rest.Config) *cluster.Client {
	client, err := cluster.New(config)
	e.Check(err)
	return client
}

func (e env) keeper(config *rest.Config) *gate.Keeper {
	return gate.NewKeeper(e.client(config), func() error { return nil })
}

func (e env) hook() webhook.Webhook { return webhook.Webhooks(e.Live(e.configuration))[0] }

// blocks reports whether the webhook is called for a user's write.
func (e env) blocks(user *rest.Config, fieldManager string) bool {
	options := metav1.CreateOptions{DryRun: cluster.DryRun, FieldManager: fieldManager}
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
	_, err := e.client(user).Typed.CoreV1().ConfigMaps(e.Name).Create(e.Context(), configMap, options)
	if webhook.Unanswered(err) == "" {
		e.Check(err)
	}
	return err != nil
}

func (e env) exempt(keeper *gate.Keeper, wanted webhook.Exemption) bool {
	changed, err := keeper.Exempt(e.Context(), e.gates(wanted), nil)
	e.Check(err)
	return len(changed) > 0
}

func (e env) gates(wanted webhook.Exemption) []plan.Gate {
	return []plan.Gate{{Webhook: e.hook(), Exemption: wanted}}
}

func (e env) edit(change func(entry map[string]any)) {
	live := e.Live(e.configuration)
	change(object.Maps(live.Object, "webhooks")[0])
	e.Check(e.Client.Update(e.Context(), live))
}

func TestExemptionPassesOnlyTheInstallersRealWrites(t *testing.T) {
	e := begin(t)
	keeper := e.keeper(e.installer)
	e.exempt(keeper, ours)
	e.Eventually("the installer passes", func() bool { return !e.blocks(e.installer, manager) })
	if !e.blocks(e.Config, manager) || !e.blocks(e.installer, "kubectl") || !e.blocks(e.installer, object.ProbeManager) {
		t.Error("another user, another manager or a probe passes too")
	}

	lifted, err := keeper.LiftAll(t.Context())
	if err != nil || !slices.Equal(lifted, []webhook.ID{e.hook().ID}) || len(e.hook().Spec.MatchConditions) > 0 || len(keeper.Exempted()) > 0 {
		t.Errorf("lifted %v, %v; conditions: %v", lifted, err, e.hook().Spec.MatchConditions)
	}
	e.Eventually("the installer is blocked again", func() bool { return e.blocks(e.installer, manager) })
}

func TestExemptionOnlyWidensAndIsNotWrittenTwice(t *testing.T) {
	e := begin(t)
	recorded, writes := e.RecordWrites(e.installer)
	keeper, withDeletes := e.keeper(recorded), ours
	withDeletes.Deletes = true
	changes := []bool{e.exempt(keeper, ours), e.exempt(keeper, withDeletes), e.exempt(keeper, ours)}
	if !slices.Equal(changes, []bool{true, true, false}) || len(writes()) != 2 {
		t.Errorf("changes: %v, writes: %v", changes, writes())
	}

	wide := e.hook().Expression()
	e.edit(func(entry map[string]any) { delete(entry, "matchConditions") })
	if e.exempt(keeper, ours); e.hook().Expression() != wide {
		t.Errorf("after an operator dropped the gate, it is %q", e.hook().Expression())
	}
}

func TestExemptionWhoseReplyWasLostIsLifted(t *testing.T) {
	e := begin(t)
	ctx, cancel := context.WithCancel(t.Context())
	keeper := e.keeper(e.Proxy(e.installer, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && ctx.Err() == nil {
			next.ServeHTTP(httptest.NewRecorder(), r)
			cancel()
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	}))
	if _, err := keeper.Exempt(ctx, e.gates(ours), nil); err == nil || e.hook().State() != webhook.Exempt {
		t.Fatalf("got %v, and the webhook is %s", err, e.hook().State())
	}
	if _, err := keeper.LiftAll(t.Context()); err != nil || e.hook().State() != webhook.Armed {
		t.Errorf("got %v, and the webhook is %s", err, e.hook().State())
	}
}

func TestExemptionOfAKilledRunIsLiftedOnceAdopted(t *testing.T) {
	e := begin(t)
	e.exempt(e.keeper(e.installer), ours)
	next := e.keeper(e.installer)
	for _, want := range []webhook.State{webhook.Exempt, webhook.Armed} {
		if _, err := next.LiftAll(t.Context()); err != nil || e.hook().State() != want {
			t.Errorf("got %v, and the webhook is %s", err, e.hook().State())
		}
		next.Adopt(e.hook())
	}
}

func TestOnlyArmSwitchesADormantWebhookOn(t *testing.T) {
	e := begin(t)
	e.edit(func(entry map[string]any) { webhook.SetCondition(entry, webhook.Name, webhook.DormantExpression) })
	keeper := e.keeper(e.installer)
	e.exempt(keeper, ours)
	if _, err := keeper.LiftAll(t.Context()); err != nil || e.hook().State() != webhook.Dormant {
		t.Fatalf("got %v, and the webhook is %s", err, e.hook().State())
	}
	if err := keeper.Arm(t.Context(), e.hook()); err != nil || e.hook().State() != webhook.Armed {
		t.Errorf("got %v, and the webhook is %s", err, e.hook().State())
	}
}

func TestChangeThatGetsInBetweenIsKept(t *testing.T) {
	e := begin(t)
	var once sync.Once
	e.exempt(e.keeper(e.Proxy(e.installer, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut {
			once.Do(func() { e.edit(func(entry map[string]any) { webhook.SetCondition(entry, "theirs", "true") }) })
		}
		next.ServeHTTP(w, r)
	})), ours)
	if hook := e.hook(); hook.State() != webhook.Exempt || !hook.HasOwnConditions() {
		t.Errorf("conditions: %v", hook.Spec.MatchConditions)
	}
}

func TestRestoreKeepsThePresentGate(t *testing.T) {
	e := begin(t)
	keeper := e.keeper(e.installer)
	e.edit(func(entry map[string]any) { entry["timeoutSeconds"] = int64(1) })
	e.exempt(keeper, ours)
	e.Check(keeper.Restore(t.Context(), e.configuration, manager))
	if hook := e.hook(); *hook.Spec.TimeoutSeconds != 10 || hook.State() != webhook.Exempt {
		t.Errorf("timeout %d, %s", *hook.Spec.TimeoutSeconds, hook.State())
	}
}

func TestRemoveTakesOneWebhookAndToleratesNone(t *testing.T) {
	e := begin(t)
	keeper, hook := e.keeper(e.installer), e.hook()
	e.Check(keeper.Remove(t.Context(), webhook.Webhook{ID: webhook.ID{Configuration: hook.Configuration, Name: "other.test"}}))
	kept := len(webhook.Webhooks(e.Live(e.configuration)))
	e.Check(keeper.Remove(t.Context(), hook))
	if left := webhook.Webhooks(e.Live(e.configuration)); kept != 1 || len(left) != 0 {
		t.Errorf("kept %d, left %v", kept, left)
	}
	e.Check(e.Client.Delete(t.Context(), e.configuration))
	e.Check(keeper.Remove(t.Context(), hook))
}

func TestNothingIsWrittenWithoutTheLock(t *testing.T) {
	e := begin(t)
	recorded, writes := e.RecordWrites(e.installer)
	lost := errors.New("lost")
	keeper := gate.NewKeeper(e.client(recorded), func() error { return lost })
	_, err := keeper.Exempt(t.Context(), e.gates(ours), nil)
	if !errors.Is(err, lost) || !errors.Is(keeper.Remove(t.Context(), e.hook()), lost) || len(writes()) > 0 {
		t.Errorf("got %v, writes: %v", err, writes())
	}
}

func TestExemptionIsForgottenOnlyOnceItIsGone(t *testing.T) {
	e := begin(t)
	keeper := e.keeper(e.installer)
	e.exempt(keeper, ours)
	keeper.ForgetGone([]webhook.Webhook{e.hook()})
	kept := len(keeper.Exempted())
	if keeper.ForgetGone(nil); kept != 1 || len(keeper.Exempted()) != 0 {
		t.Errorf("kept %d, and then %v", kept, keeper.Exempted())
	}
}
