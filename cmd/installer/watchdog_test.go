package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/state"
)

// watching is a watchdog in this process.
type watching struct {
	*guarded
	writes func() []string

	mu  sync.Mutex
	log strings.Builder
}

func (w *watching) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(text)
}

func (w *watching) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (s *guarded) watch(flags ...string) *watching {
	w := s.startWatchdog(flags...)
	w.awaitRounds(1)
	return w
}

func (s *guarded) startWatchdog(flags ...string) *watching {
	recorded, writes := s.RecordWrites(s.Config)
	w, ended := &watching{guarded: s, writes: writes}, make(chan struct{})
	args := append([]string{"watchdog", "--listen=127.0.0.1:0", "--interval=1s", "--after=1s", "--kubeconfig", s.Kubeconfig(recorded)}, flags...)
	go func() {
		defer close(ended)
		newApp(strings.NewReader(""), io.Discard, w).execute(s.Context(), args)
	}()
	s.Cleanup(func() {
		<-ended
		s.Log(w.logged())
	})
	w.says(`"msg":"started"`)
	return w
}

func (w *watching) says(text string) {
	w.Helper()
	w.Eventually("it logs "+text, func() bool { return strings.Contains(w.logged(), strings.ReplaceAll(text, "NAME", w.Name)) })
}

func (w *watching) metrics() string { return w.get("/metrics") }

func (w *watching) get(route string) string {
	address := regexp.MustCompile(`"listen":"([^"]+)"`).FindStringSubmatch(w.logged())[1]
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, "http://"+address+route, nil)
	w.Check(err)
	response, err := http.DefaultClient.Do(request)
	w.Check(err)
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return strings.ReplaceAll(string(body), w.Name, "NAME")
}

// awaitRounds returns once that many have ended with all their writes.
func (w *watching) awaitRounds(count int) {
	seen := map[string]bool{}
	w.Eventually("rounds pass", func() bool {
		seen[regexp.MustCompile(`last_round_timestamp_seconds \d.*`).FindString(w.metrics())] = true
		return len(seen) > count+1
	})
}

// crash takes the ConfigMap and the endpoint away, and leaves the size. The server answers again once it has the ConfigMap.
func (s *guarded) crash() {
	s.stopControllers()
	s.Check(s.Client.Delete(s.Context(), s.Object(neededConfig)))
	s.server.Down()
	s.Check(s.Client.Delete(s.Context(), s.Object(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: server}}`)))
}

func (s *guarded) startOnceConfigured() {
	s.Eventually("the ConfigMap is back", func() bool { return s.Live(s.Object(neededConfig)) != nil })
	s.server.Allow()
	s.stopControllers = s.RunControllers(s.Name)
}

func TestWatchdogWritesNothingAtRestAndCuresFromItsCopy(t *testing.T) {
	s := newGuarded(t)
	s.install(nil)
	unneeded := s.Create(configMap("unneeded", "data: {}"))
	w := s.watch()
	settled := w.writes()
	w.awaitRounds(2)
	if len(settled) == 0 || len(w.writes()) != len(settled) {
		t.Errorf("the copy took %v, and at rest there followed %v", settled, w.writes()[len(settled):])
	}
	const labels = `{object="ValidatingWebhookConfiguration/NAME",server="Service/NAME/server",webhook="NAME.guard.test"} `
	for _, metric := range []string{"answers" + labels + "1", "probe_duration_seconds" + labels, "certificate_expiry_timestamp_seconds" + labels} {
		if !strings.Contains(w.metrics(), "installer_webhook_"+metric) {
			t.Errorf("%s is missing from\n%s", metric, w.metrics())
		}
	}

	s.Check(s.Client.Delete(t.Context(), unneeded))
	s.crash()
	s.startOnceConfigured()
	w.says(`"reason":"Repaired"`)
	s.wantLive(false, configMap("unneeded", "data: {}"))
	if made := s.Live(s.Object(neededConfig)); made.GetManagedFields()[0].Manager != "kubectl-client-side-apply" || object.String(made.Object, "data", "colour") != "blue" {
		t.Errorf("got %v", made)
	}
	if !strings.Contains(w.metrics(), `installer_repairs_total{result="repaired",server="Service/NAME/server"} 1`) {
		t.Error(w.metrics())
	}
}

func TestOnlyTheWatchdogThatRepairsSaysSo(t *testing.T) {
	s := newGuarded(t)
	s.install(nil)
	// Neither gets the lock until both have found it free.
	bothBegun := make(chan struct{})
	s.Config = s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && strings.Contains(r.URL.Path, "/leases") {
			select {
			case <-bothBegun:
			case <-t.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	})
	one, other := s.watch(), s.watch()
	s.crash()
	one.says(`"msg":"repairing"`)
	other.says(`"msg":"repairing"`)
	close(bothBegun)
	s.Eventually("one waits for the other", func() bool { return strings.Contains(one.logged()+other.logged(), `"for":"the lock"`) })
	s.startOnceConfigured()
	ended := regexp.MustCompile(`(?s)"msg":"repairing".*the trouble is over`)
	s.Eventually("both have ended", func() bool { return ended.MatchString(one.logged()) && ended.MatchString(other.logged()) })
	told, counted := strings.Count(one.logged()+other.logged(), `"reason":"Repaired"`), strings.Count(one.metrics()+other.metrics(), `result="repaired"`)
	if told != 1 || counted != 1 {
		t.Errorf("one repair is told of %d times, and counted %d times", told, counted)
	}
}

func TestWatchdogThatMayNotReadIsNotReady(t *testing.T) {
	w := newGuarded(t).startWatchdog("--as=nobody")
	w.Eventually("it says why", func() bool { return strings.Contains(w.get("/readyz"), `User "nobody" cannot`) })
}

func TestWatchdogReportsACureThatFails(t *testing.T) {
	s := newGuarded(t)
	s.install(nil)
	w := s.watch("--timeout=1s", "--state-namespace="+s.Name+"-state")
	var copies corev1.SecretList
	if s.Check(s.Client.List(t.Context(), &copies, client.InNamespace(s.Name+"-state"))); len(copies.Items) != 1 {
		t.Fatalf("%d copies in the state namespace", len(copies.Items))
	}
	s.crash()
	w.says(`"reason":"RepairFailed"`)
	if conditions := object.Maps(s.Live(s.Object(s.documents[3])).Object, "webhooks")[0]["matchConditions"]; conditions != nil {
		t.Errorf("the exemption is left: %v", conditions)
	}
}

func TestWatchdogKeepsAway(t *testing.T) {
	s := newGuarded(t)
	s.installAsOurs()
	w := s.watch()
	annotate := func(document, annotations string) {
		s.Check(s.Client.Patch(t.Context(), s.Object(document), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":`+annotations+`}}`))))
	}
	const namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}`
	const record = `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: staged-installer.mine}}`
	annotate(namespace, `{"staged-installer/repair":"disabled"}`)
	annotate(record, `{"staged-installer/suspend":"true"}`)
	s.crash()
	w.says("Namespace/NAME has the annotation staged-installer/repair: disabled")
	annotate(namespace, "null")
	w.says("release mine is suspended")

	lease := s.Object(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: NAME, name: staged-installer.mine}}`)
	holdUntil := func(holder string, until time.Time) {
		patch := fmt.Sprintf(`{"spec":{"holderIdentity":%q,"renewTime":%q}}`, holder, until.UTC().Format(metav1.RFC3339Micro))
		s.Check(s.Client.Patch(t.Context(), lease, client.RawPatch(types.MergePatchType, []byte(patch))))
	}
	holdUntil("a-laptop", time.Now().Add(time.Hour))
	annotate(record, `{"staged-installer/suspend":null}`)
	w.says("another run is at work on it: a-laptop")
	s.wantCured(false)

	holdUntil("", time.Now())
	s.startOnceConfigured()
	w.says(`"reason":"Repaired"`)
	s.run(0, "status mine")
}

func TestWatchdogNeverScalesUp(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	w := s.watch()
	s.deadlock()
	w.says("Deployment/NAME/server is scaled to 0")
	w.says(`"reason":"CannotRepair"`)
	s.wantCured(false)
	// A person's repair does, and has the copy too.
	s.Check(s.Client.Delete(t.Context(), s.Object(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: helm}}`)))
	s.run(0, "repair --yes", "Source: the watchdog's copy")
}

func TestWatchdogsDryRunOnlyReports(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	w := s.watch("--dry-run")
	s.crash()
	w.says("create ConfigMap/NAME/settings")
	if writes := w.writes(); len(writes) > 0 {
		t.Error(writes)
	}
}

func TestDeletedConfigMapLeavesTheCopyOnceAPodStartsWithoutIt(t *testing.T) {
	s := newGuarded(t)
	s.install(nil)
	spare := s.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: spare}}`)
	w := s.watch()
	s.Check(s.Client.Delete(t.Context(), spare))
	copied := func() (names []string) {
		connection, err := cluster.New(s.Config)
		s.Check(err)
		copies, err := state.NewStore(connection, s.Name, "").Copies(t.Context())
		s.Check(err)
		for _, one := range copies[object.NewRef(object.Service, s.Name, "server")].ConfigMaps {
			names = append(names, one.Object.GetName())
		}
		return names
	}
	if w.awaitRounds(1); !slices.Equal(copied(), []string{"settings", "spare"}) {
		t.Fatalf("the copy has %v", copied())
	}
	s.Create(`{apiVersion: v1, kind: Pod, metadata: {namespace: NAME, name: server-1-a, labels: {app: server}}, spec: {containers: [{name: a, image: a}]},
		status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: a, image: a, imageID: "", ready: true, restartCount: 0,
		state: {running: {startedAt: "` + time.Now().Add(time.Second).UTC().Format(time.RFC3339) + `"}}}]}}`)
	s.Eventually("it leaves the copy", func() bool { return slices.Equal(copied(), []string{"settings"}) })
}

func TestDeployedWatchdogHasThePrintedRoles(t *testing.T) {
	var printed strings.Builder
	newApp(nil, &printed, io.Discard).execute(t.Context(), []string{"rbac", "--watchdog"})
	if printed.String() != read(t, "deploy/watchdog/roles.yaml") || strings.Contains(printed.String(), "*") {
		t.Errorf("want no wildcard, and deploy/watchdog/roles.yaml to be:\n%s", &printed)
	}
}
