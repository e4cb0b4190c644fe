package rollout_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/webhook"
)

// requests returns what the installer sends during run, as "VERB path". A watch has that verb, and a dry-run too.
func (e *env) requests(run func()) (sent []string) {
	var mu sync.Mutex
	restore := e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		verb := r.Method
		if r.URL.Query().Has("watch") {
			verb = "WATCH"
		} else if r.Method != http.MethodGet && !apiserver.IsWrite(r) {
			verb = "DRY"
		}
		mu.Lock()
		sent = append(sent, verb+" "+r.URL.Path)
		mu.Unlock()
		next.ServeHTTP(w, r)
	})
	run()
	restore()
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(sent)
}

func count(requests []string, verb, pathEnd string) (n int) {
	for _, request := range requests {
		if strings.HasPrefix(request, verb+" ") && strings.HasSuffix(request, pathEnd) {
			n++
		}
	}
	return n
}

func TestConfigurationIsWrittenOnceForEachChangeOfState(t *testing.T) {
	const webhooks = 20
	e := begin(t)
	server, configuration := e.Webhook(e.Name, "server"), "configurations/"+e.Name
	release := []string{server.Guards(webhooks), server.Service(), serverDeployment, configMap("settings", "a: b")}
	var result *rollout.Result
	sent := e.requests(func() { result = e.mustApply(release...) })
	unproven := slices.ContainsFunc(result.Webhooks, func(hook webhook.Status) bool {
		return hook.State != webhook.Armed || hook.Proof != webhook.Proven
	})
	if arms, watches := count(sent, "PUT", configuration), count(sent, "WATCH", "configurations"); arms != 1 || watches > 1 || unproven || len(result.Webhooks) != webhooks {
		t.Errorf("%d writes to arm, %d watches, webhooks: %v", arms, watches, result.Webhooks)
	}
	if sent = e.requests(func() { e.mustApply(release...) }); count(sent, "DRY", "") != 1 {
		t.Errorf("a no-op has sent %d probes, where one calls all webhooks", count(sent, "DRY", ""))
	}

	e.Check(e.Client.Delete(t.Context(), e.find(release[3])))
	server.Down()
	e.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(w, r)
		if apiserver.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/configmaps/settings") {
			server.Allow()
		}
	})
	if sent = e.requests(func() { result = e.mustApply(release...) }); !result.Deadlocked || count(sent, "PUT", configuration) != 2 {
		t.Errorf("%d writes to exempt and lift, changes: %v", count(sent, "PUT", configuration), result.Changes)
	}

	release[0] = server.Guards(1)
	if sent = e.requests(func() { e.mustApply(release...) }); count(sent, "PUT", configuration) != 1 {
		t.Errorf("%d writes to remove webhooks", count(sent, "PUT", configuration))
	}
}

func TestWorkloadsShareTheirReadsOfPods(t *testing.T) {
	const workloads = 100
	e := begin(t)
	for _, image := range []string{"old", "new"} {
		release := []string{configMap("settings", "image: "+image)}
		for n := range workloads {
			release = append(release, strings.NewReplacer("image: app", "image: "+image, ": app}", fmt.Sprint(": app", n, "}")).Replace(deployment("", "")))
		}
		var result *rollout.Result
		sent := e.requests(func() { result = e.mustApply(release...) })
		// Two waits read the pods, each at most once in 0.4 s at this size.
		most := 5 + int(5*result.Duration.Seconds())
		if lists, watches := count(sent, "GET", "/pods"), count(sent, "WATCH", "/pods"); lists > most || watches > 1 {
			t.Errorf("%s: %d lists and %d watches of pods in %s", image, lists, watches, result.Duration)
		}
	}
}

func TestReleasesShareTheirReadsUntilOneWrites(t *testing.T) {
	const releases = 10
	e := begin(t)
	var requests []rollout.ApplyRequest
	for n := range releases {
		name := fmt.Sprint(e.Name, "-", n)
		requests = append(requests, e.release(name, configMap(name, "a: b")))
	}
	requests[1].Release.DependsOn = []string{requests[0].Release.Name}
	applyAll := func() {
		e.installer.Reads = cluster.NewReads()
		for _, result := range e.installer.ApplyAll(t.Context(), requests) {
			e.Check(result.Err)
		}
	}
	applyAll()
	// Discovery is two requests. The version, records, Namespaces and both kinds of webhook are one each.
	const shared = 7
	// Each release reads its object, its revision and its summary.
	if sent := e.requests(applyAll); len(sent) != shared+3*releases {
		t.Errorf("a no-op has sent %d requests: %v", len(sent), sent)
	}

	namespace, within := `{apiVersion: v1, kind: Namespace, metadata: {name: NAME-new}}`, `{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: NAME-new}}`
	for n, document := range []string{namespace, within} {
		release := &requests[n].Release
		release.Documents = append(release.Documents, e.request("", document).Release.Documents...)
	}
	applyAll()
	if e.Live(e.Object(within)) == nil {
		t.Error("the dependant has not seen its dependency's Namespace")
	}
}
