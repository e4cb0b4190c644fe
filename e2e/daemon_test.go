//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// inPod is the daemon as deploy/daemon runs it.
type inPod struct {
	kit.Checkout
	e *kit.Env
}

const daemonDeployment = "Deployment/sample-ops/installer"

func deployDaemon(e *kit.Env, r kit.Release, replicas string) inPod {
	d := inPod{e.Checkout("sample-ops"), e}
	d.Replace("deploy/daemon/daemon.yaml", "replicas: 1", "replicas: "+replicas)
	d.Configure("daemon", "sample", r.YAML(), "")
	d.UseLeastRoles("daemon")
	d.Apply("daemon")
	e.Cleanup(func() {
		if e.Failed() {
			log := d.Log()
			e.Log(log[max(0, len(log)-4000):])
		}
		e.Delete(daemonDeployment)
	})
	d.awaitReady(replicas)
	return d
}

func (d inPod) awaitReady(replicas string) {
	d.e.Helper()
	d.e.Eventually("the daemon is Ready", func() bool {
		return d.e.Field(daemonDeployment, "status", "readyReplicas") == replicas && len(d.e.PodNames(d.Namespace)) > 0 && d.ask("/readyz") == "ok\n"
	})
}

func (d inPod) ask(path string) string { return d.Ask(d.e.PodNames(d.Namespace)[0], path) }

func (d inPod) requests() []kit.Request {
	requests, err := shared.Requests("system:serviceaccount:" + d.Namespace + ":installer")
	d.e.Check(err)
	return requests
}

// awaitRest waits for a stretch of five Lease renewals in which the daemon has sent nothing else but watches.
func (d inPod) awaitRest() {
	d.e.Helper()
	start := len(d.requests())
	d.e.Eventually("the daemon rests", func() bool {
		recent := slices.DeleteFunc(d.requests()[start:], func(r kit.Request) bool { return r.Verb == "watch" })
		return len(recent) >= 5 && !slices.ContainsFunc(recent[len(recent)-5:], func(r kit.Request) bool { return r.ObjectRef.Name != "staged-installer-leader" })
	})
}

func TestDaemonHeals(t *testing.T) {
	e, sample := begin(t)
	e.NeedsOwnCluster("see a pod's requests")
	d := deployDaemon(e, sample, "1")
	usable(e)
	d.awaitRest()
	comesBack := func(when string) {
		e.Helper()
		deleted := time.Now()
		e.Delete(settings)
		// The interval is ten minutes, so only a watch can do this.
		e.Eventually("the ConfigMap is back", func() bool { return e.Find(settings) != nil })
		t.Logf("ConfigMap back %s: %s", when, time.Since(deleted).Round(time.Millisecond))
	}
	comesBack("with the webhook up")

	// A field that the release does not set is no drift, so the daemon cannot bring this pod up.
	e.Patch(deployment, "spec: {template: {spec: {nodeSelector: {at: nowhere}}}}")
	e.Eventually("the webhook is down", func() bool {
		for _, pod := range e.Pods("sample", "") {
			if pod.Spec.NodeName != "" {
				e.Patch("ReplicaSet/sample/"+pod.OwnerReferences[0].Name, "spec: {template: {spec: {nodeSelector: {at: no-place}}}}")
				e.Delete("Pod/sample/" + pod.Name)
			}
		}
		return contains(e.Try(badConfigMap, "All"), "no endpoints") && strings.Contains(d.ask("/readyz"), "waiting for")
	})
	kit.Equal(e, "/healthz", d.ask("/healthz"), "ok\n")
	stop := e.Intrude(badConfigMap)
	comesBack("with the webhook down")
	e.Patch(deployment, "spec: {template: {spec: {nodeSelector: null}}}")
	d.awaitReady("1")

	e.StopPods("sample-ops", "installer", "")
	deadlock(e)
	e.Patch(daemonDeployment, "spec: {replicas: 1}")
	d.awaitReady("1")
	stop()
	usable(e)
	e.Contains(d.ask("/metrics"), `installer_deadlocks_broken_total{release="sample"} 1`, `installer_drift_repaired_total{release="sample"} 1`,
		`installer_release_ready{release="sample"} 1`, `installer_passes_total{release="sample",result="changed"} 1`,
		`installer_stage_duration_seconds_count{release="sample",stage="endpoints"}`, "installer_last_success_timestamp_seconds{")
	for line := range strings.Lines(d.Log()) {
		kit.Equal(e, "is JSON: "+line, json.Valid([]byte(line)), true)
	}
	e.Contains(e.Kubectl("get", "events", "-n", d.Namespace).Exits(0).Stdout(), "Applied")
}

// This test runs alone, as it restarts the API server.
func TestAPIServerRestartIsRiddenOut(t *testing.T) {
	e := kit.New(t, shared)
	e.NeedsOwnCluster("restart the API server")
	d := deployDaemon(e, e.Sample(), "1")
	// A one-off run has the same to get through, here between applying its webhook's pod and proving it.
	other := kit.New(t, shared)
	slow := other.Sample().Switch("LISTEN_AFTER", "5s")
	install := slow.Run("apply", "--timeout", "3m").Prints("Deployment/sample/webhook")
	e.Check(shared.RestartAPIServer())
	up := func() bool {
		return e.Typed.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(t.Context()).Error() == nil
	}
	e.Eventually("the API server is down", func() bool { return !up() })
	wentDown := time.Now()
	e.Eventually("the API server is up", up)
	t.Logf("the API server was away for %s; a lock that is not renewed for 10 s is lost", time.Since(wentDown))

	e.Delete(settings)
	e.Eventually("the ConfigMap is back", func() bool { return e.Find(settings) != nil })
	d.awaitReady("1")
	kit.Equal(e, "restarts", e.Pods(d.Namespace, "")[0].Status.ContainerStatuses[0].RestartCount, 0)
	install.Exits(0)
	settled(other, slow)
}

func TestFollowerFinishesTheUpgradeOfAKilledLeader(t *testing.T) {
	e, sample := begin(t)
	e.NeedsOwnCluster("kill a container")
	d := deployDaemon(e, sample, "2")
	leader, pods := strings.Split(e.Field("Lease/sample-ops/staged-installer-leader", "spec", "holderIdentity"), "/")[0], e.PodNames(d.Namespace)
	follower := slices.DeleteFunc(slices.Clone(pods), func(name string) bool { return name == leader })[0]

	// Swap the mounted ConfigMap's content, so that both pods stay. A changed pod makes the kubelet sync its volumes.
	next := version2(sample).Switch("LISTEN_AFTER", "10s").Setting("colour", "teal")
	content, err := json.Marshal(map[string]any{"binaryData": map[string][]byte{"release.yaml.gz": []byte(next.YAML())}})
	e.Check(err)
	e.Patch("ConfigMap/sample-ops/"+e.Pods(d.Namespace, "")[0].Spec.Volumes[0].ConfigMap.Name, string(content))
	e.Eventually("both pods have read it, and the upgrade has begun", func() bool {
		for _, pod := range pods {
			e.Patch("Pod/sample-ops/"+pod, "metadata: {annotations: {sync: '"+time.Now().Format(time.TimeOnly)+"'}}")
		}
		return strings.Contains(e.Field(deployment, "spec"), "webhook:2") && d.Ask(follower, "/readyz") != "ok\n"
	})
	e.Check(shared.KillContainer(t.Context(), 1, e.Pods(d.Namespace, "")[slices.Index(pods, leader)].Status.ContainerStatuses[0].ContainerID))
	// Neither it nor a successor may come back to finish the job.
	e.Create("{apiVersion: v1, kind: ResourceQuota, metadata: {name: no-more, namespace: sample-ops}, spec: {hard: {pods: 0}}}")
	e.Delete("Pod/sample-ops/" + leader)
	kit.Equal(e, "colour at the kill", e.Field(settings, "data", "colour"), "blue")

	e.Eventually("the upgrade is finished", func() bool { return d.Ask(follower, "/readyz") == "ok\n" })
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "teal")
	usable(e)
}

// local is a daemon on this machine, whose files a test can change at once.
type local struct {
	kit.Daemon
	e      *kit.Env
	config string
	state  []string
}

func startDaemon(e *kit.Env, config string) local {
	d := local{e: e, config: config, state: []string{"--state-namespace", e.Name + "-ops"}}
	d.Daemon = e.Daemon(config, d.state...)
	return d
}

func (d local) write(releases string) {
	d.e.Check(os.WriteFile(d.config, []byte(d.e.ConfigText(releases)), 0o644))
}

func (d local) says(path, text string) {
	d.e.Helper()
	d.e.Eventually(path+" says "+text, func() bool {
		return strings.HasPrefix(d.Ask(path), text) || (text != "ok" && strings.Contains(d.Ask(path), d.e.Expand(text)))
	})
}

func heals(e *kit.Env) {
	e.Helper()
	e.Delete(logging)
	e.Eventually("the ConfigMap is back", func() bool { return e.Find(logging) != nil })
}

func TestDaemonKeepsTheLastGoodRevision(t *testing.T) {
	e, sample := begin(t)
	d := startDaemon(e, e.Config(entry("sample", sample.Switch("LISTEN_AFTER", "1h"), "timeout: 1h")).Path)
	d.says("/readyz", "no answer")
	d.write(entry("sample", sample, ""))
	d.says("/readyz", "ok")

	d.write(entry("sample", sample, "tpyo: 1"))
	d.says("/readyz", `unknown key "tpyo"`)
	heals(e)
	d.Signal(syscall.SIGTERM)
	d.Exits(0, "the last good revision stays in force")
	kit.Equal(e, "leader after a clean stop", e.Field("Lease/sample-ops/staged-installer-leader", "spec", "holderIdentity"), "")

	d = startDaemon(e, d.config)
	heals(e)
	d.says("/metrics", "installer_config_valid 0")
	d.write("- {name: sample, sources: [{ref: '" + serve(e, http.NotFound) + "'}]}")
	d.says("/readyz", "404")
	heals(e)
	d.write(entry("sample", sample.Without("Service/webhook"), ""))
	d.says("/readyz", "unsafe-prune")
	heals(e)

	file := sample.File()
	d.write("- {name: sample, sources: [{ref: " + filepath.Dir(file) + "}]}")
	d.says("/readyz", "ok")
	e.Check(os.WriteFile(file, []byte(sample.Setting("colour", "red").YAML()), 0o644))
	e.Eventually("the changed source is applied", func() bool { return e.Field(settings, "data", "colour") == "red" })
}

func TestDaemonDoesNotRetryARevisionThatWasRolledBack(t *testing.T) {
	e, sample := begin(t)
	d := startDaemon(e, e.Config(entry("sample", sample, "")).Path)
	d.says("/readyz", "ok")
	d.write(entry("sample", sample.Setting("colour", "plaid"), "rollbackOnFailure: true, skipChecks: [invalid-object]"))
	d.says("/readyz", "was rolled back")
	heals(e)
	d.Signal(syscall.SIGTERM)
	d.Exits(0)

	d = startDaemon(e, d.config)
	d.says("/readyz", "was rolled back")
	heals(e)
	kit.Equal(e, "revisions", len(e.Installer(append(d.state, "history", e.Name, "-o", "json")...).Exits(0).JSON().Revisions), 3)
}

func TestPeopleBesideADaemon(t *testing.T) {
	e, sample := begin(t)
	const managedRecord = "Secret/sample-ops/staged-installer.sample"
	d := startDaemon(e, e.Config(entry("sample", sample, "")).Path)
	d.says("/readyz", "ok")
	colourBecomes := func(colour string) {
		e.Helper()
		e.Eventually("the colour is "+colour, func() bool { return e.Field(settings, "data", "colour") == colour })
		d.says("/readyz", "ok")
	}
	sample.Setting("colour", "red").Run("apply", d.state...).Exits(0, "managed-by-daemon", "will revert")
	colourBecomes("blue")

	const resume = "kubectl annotate -n sample-ops secret staged-installer.sample staged-installer/suspend-"
	e.Installer(append(d.state, "rollback", e.Name)...).Exits(0, resume)
	d.says("/readyz", "suspended")
	kit.Equal(e, "colour while suspended", e.Field(settings, "data", "colour"), "red")
	e.Kubectl(strings.Fields(e.Expand(resume))[1:]...).Exits(0)
	colourBecomes("blue")

	e.Installer(append(d.state, "uninstall", e.Name)...).Exits(0, resume)
	d.says("/readyz", "suspended")
	e.Absent(deployment)
	e.Patch(managedRecord, "metadata: {annotations: {staged-installer/suspend: null}}")
	d.says("/readyz", "ok")
	usable(e)
}

func TestDaemonDoesNotFightOverAField(t *testing.T) {
	e, sample := begin(t)
	const account = "ServiceAccount/sample/webhook"
	d := startDaemon(e, e.Config(entry("sample", sample.Patch("ServiceAccount/webhook", "metadata: {labels: {team: ours}}"), "")).Path)
	d.says("/readyz", "ok")
	e.Eventually("the daemon gives way", func() bool {
		if e.Field(account, "metadata", "labels", "team") == "ours" {
			e.Patch(account, "metadata: {labels: {team: theirs}}")
		}
		return strings.Contains(d.Output(), "keeps rewriting")
	})
	e.Patch(account, "metadata: {labels: {team: theirs}}")
	heals(e)
	d.says("/metrics", `installer_contested_fields{release="sample"} 1`)
	kit.Equal(e, "label", e.Field(account, "metadata", "labels", "team"), "theirs")
}

func TestDependantIsRetriedWhenItsDependencyHeals(t *testing.T) {
	e, sample := begin(t)
	dependant := entry("sample-b", e.Empty().With(widget("dependant")), "dependsOn: [sample]")
	d := startDaemon(e, e.Config(entry("sample", sample.Switch("LISTEN_AFTER", "5s"), "")+dependant).Path)
	d.says("/readyz", "held back until sample is ready")
	d.says("/readyz", "ok")
	e.Get("Widget/default/dependant")
}

func TestDaemonHealsWhileItsSourceHangs(t *testing.T) {
	e, sample := begin(t)
	d := startDaemon(e, e.Config(entry("sample", sample, "")).Path)
	d.says("/readyz", "ok")
	d.Signal(syscall.SIGTERM)
	d.Exits(0)
	hanging := serve(e, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	d.write("- {name: sample, sources: [{ref: '" + hanging + "'}]}")
	d = startDaemon(e, d.config)
	heals(e)
	e.Lacks(d.Output(), "source unavailable")
	d.write(entry("sample", sample, ""))
	d.says("/readyz", "ok")
}

func TestDaemonKeepsSecretsOutOfItsLogEventsAndMetrics(t *testing.T) {
	e, sample := begin(t)
	const sentinel = "hunter2-s3ntinel"
	leaky := sample.With("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: sample}, stringData: {password: " + sentinel + "}}").
		With(job("name: leak", "", "echo the password is "+sentinel+"; exit 1"))
	d := startDaemon(e, e.Config(entry("sample", leaky, "")).Path)
	d.says("/readyz", "for its log: kubectl logs")
	var events string
	e.Eventually("an Event tells of the failure", func() bool {
		events = fmt.Sprint(e.List("Event/sample-ops/"))
		return strings.Contains(events, "for its log: kubectl logs")
	})
	d.Prints("the password is ***")
	e.Lacks(events+d.Ask("/readyz"), "the password is")
	e.Lacks(d.Output()+events+d.Ask("/metrics")+d.Ask("/readyz"), "s3ntinel", "aHVudGVyMi1zM250aW5lb")
}
