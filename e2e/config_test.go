//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

// entry is one release of a config file; keys are further keys in flow style.
func entry(name string, r kit.Release, keys string) string {
	return fmt.Sprintf("- {name: %s, sources: [{ref: %q}], %s}\n", name, r.File(), keys)
}

func TestOverrides(t *testing.T) {
	e, sample := begin(t)
	const keys = `configMaps: {sample/settings: {colour: red, Retries.Max: 60, greeting: null}},
		images: [{from: images.test, to: mirror.test/team}],
		patches: [{target: {kind: Deployment}, patch: "spec: {replicas: 1, minReadySeconds: 1}"}],
		ignore: [{target: {kind: Deployment}, paths: [/spec/replicas]}]`
	config := e.Config(entry("sample", sample, keys))
	config.Run("apply").Exits(0, "sha256: ")
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[Retries.Max:60 colour:red]")
	e.Contains(e.Field(deployment, "spec"), "mirror.test/team/webhook:1", "minReadySeconds:1")

	e.Patch(deployment, "spec: {replicas: 2}")
	e.Patch(logging, "data: {level: debug}")
	e.StoresNothing(func() { config.Run("apply").Exits(0, "nothing to do") })
	e.Installer("status", e.Name).Exits(0, "configMaps:\n    sample/logging:\n      \"level\": \"debug\"")

	e.Patch(settings, "data: {colour: green, greeting: back, mine: kept}")
	e.Config(entry("sample", version2(sample).Container("image: 'images.test/webhook:1'"), keys)).Run("apply").Exits(0)
	kit.Equal(e, "the config wins over hand edits", e.Field(settings, "data"), "map[Retries.Max:60 colour:red mine:kept]")
	kit.Equal(e, "ignored replicas", e.Field(deployment, "spec", "replicas"), "2")

	reverting := e.Config(entry("sample", sample, keys+", configEdits: revert"))
	reverting.Run("apply").Exits(0)
	kit.Equal(e, "settings", e.Field(settings, "data"), "map[Retries.Max:60 colour:red]")
	kit.Equal(e, "logging", e.Field(logging, "data"), "map[level:info]")
	e.StoresNothing(func() { reverting.Run("apply").Exits(0) })
}

func TestFieldThatIsNoLongerIgnoredGetsItsValueBack(t *testing.T) {
	e, sample := begin(t)
	const ignore, account = "ignore: [{target: {kind: ServiceAccount}, paths: [/automountServiceAccountToken]}]", "ServiceAccount/sample/spare"
	first := sample.Only("Namespace/sample").
		With("{apiVersion: v1, kind: ServiceAccount, metadata: {name: spare, namespace: sample}, automountServiceAccountToken: false}")
	e.Config(entry("sample", first, ignore)).Run("apply").Exits(0)
	e.Patch(account, "automountServiceAccountToken: true")

	// This write makes the release an owner of the edited value.
	second := first.Patch("ServiceAccount/spare", "metadata: {labels: {version: two}}")
	e.Config(entry("sample", second, ignore)).Run("apply").Exits(0)
	kit.Equal(e, "while ignored", e.Field(account, "automountServiceAccountToken"), "true")

	plain := e.Config(entry("sample", second, ""))
	plain.Run("apply").Exits(0, "automountServiceAccountToken")
	kit.Equal(e, "afterwards", e.Field(account, "automountServiceAccountToken"), "false")
	e.StoresNothing(func() { plain.Run("apply").Exits(0) })
}

func TestLinesThatAdoptionPrintsKeepTheSettings(t *testing.T) {
	e, sample := begin(t)
	kubectlInstall(e, sample.Setting("colour", "red").Container("image: 'mirror.test/team/webhook:1'"))
	pods := e.PodNames("sample")
	release := fmt.Sprintf("- name: sample\n  sources: [{ref: %q}]\n", sample.File())
	for _, finding := range sample.Run("plan", "-o", "json").Exits(2).JSON().Releases[0].Findings {
		if _, lines, found := strings.Cut(finding.Fix, "\n"); found && finding.Code == "adoption-changes-settings" {
			release += "  " + strings.ReplaceAll(lines, "\n", "\n  ") + "\n"
		}
	}
	e.Config(release).Run("apply").Exits(0)
	kit.Equal(e, "colour", e.Field(settings, "data", "colour"), "red")
	kit.Equal(e, "pods", e.PodNames("sample"), pods)
}

func TestFlagThenVariableThenFile(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	config := e.Config(entry("sample", version2(sample), "strategy: replace"))
	tearsDown := func(variable string, args ...string) bool {
		command := e.Command(kit.Bin("installer"), append([]string{"plan", "-c", config.Path}, args...)...)
		command.Env = append(command.Env, "INSTALLER_STRATEGY="+variable)
		return strings.Contains(e.Launch(command).Exits(0).Stdout(), "teardown")
	}
	kit.Equal(e, "by file, variable and flag", []bool{tearsDown(""), tearsDown("in-place"), tearsDown("in-place", replace...)}, []bool{true, false, true})
}

func TestDisableWebhooks(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	disabled := e.Config(entry("sample", sample.Setting("colour", "plaid"), "disableWebhooks: [config.sample.test]"))
	disabled.Run("apply").Exits(0, "disabled")
	e.Check(e.Try(badConfigMap, "All"))
	e.Refused(badWidget, "denied")
	e.StoresNothing(func() { disabled.Run("apply").Exits(0, "disabled") })

	sample.Apply("arm")
	settled(e, sample)
}

func TestHalfStartedWebhookIsNotReadyUntilADenialHolds(t *testing.T) {
	t.Parallel()
	const verify = "verify: [{object: " + badWidget + ", expect: denied}, {target: {kind: Secret}, path: /data/tls.crt}]"
	t.Run("without a check", func(t *testing.T) {
		e, sample := begin(t)
		sample.Switch("ALLOW_FOR", "1h").Apply()
		e.Check(e.Try(badWidget, "All"))
		e.Config(entry("sample", sample.Switch("ALLOW_FOR", "1h"), verify)).Run("apply").StopAt("should be denied").Exits(1, "interrupted: it is allowed, and should be denied")
	})
	t.Run("with one", func(t *testing.T) {
		e, sample := begin(t)
		config := e.Config(entry("sample", sample.Switch("ALLOW_FOR", "10s"), verify))
		config.Run("apply").Exits(0)
		usable(e)
		e.StoresNothing(func() { config.Run("apply").Exits(0) })
	})
	t.Run("a field that stays empty", func(t *testing.T) {
		e, sample := begin(t)
		sample.Apply()
		e.Config(entry("sample", sample, "verify: [{target: {kind: Secret}, path: /data/ca.crt}]")).Run("apply").StopAt("is not filled in").
			Exits(1, "Secret/sample/certificate: /data/ca.crt is not filled in")
	})
}

func TestSeveralReleases(t *testing.T) {
	e, sample := begin(t)
	second := e.Empty().With(widget("needs-the-first")).With(configMap("second", ""))
	first, then := entry("sample", sample, ""), entry("sample-b", second, "dependsOn: [sample]")
	state := []string{"--state-namespace", e.Name + "-state"}
	config := e.Config(then + first)

	e.StoresNothing(func() {
		plans := config.Run("plan", append(state, "-o", "json")...).Exits(0).JSON().Releases
		kit.Equal(e, "order", []string{plans[0].Name, plans[1].Name}, []string{e.Name, e.Name + "-b"})
		kit.Equal(e, "findings of the dependant", len(plans[1].Findings), 0)
		e.Config(entry("sample", sample, "dependsOn: [sample-b]")+then).Run("apply").Exits(2, "cycle: sample → sample-b → sample")
		e.Config(first+entry("sample-c", sample.Setting("colour", "red"), "")).Run("apply").Exits(2, "ConfigMap/sample/settings", "(release sample-c)")
	})

	alone := entry("sample-alone", e.Empty().With(`{apiVersion: v1, kind: ConfigMap, metadata: {name: sample, namespace: default}}`), "")
	e.Config(entry("sample", sample.Switch("LISTEN_AFTER", "1h"), "timeout: 5s")+then+alone).Run("apply", state...).
		Exits(1, "release sample-b: held back, because sample failed", "sample-alone: applied")
	e.Absent("ConfigMap/sample/second")

	writes := e.Writes(func() { config.Run("apply", state...).Exits(0, "release sample-alone is installed, and is not in") })
	e.InOrder(writes, kit.Arming, "widgets")
	e.Get("ConfigMap/default/sample")
	e.StoresNothing(func() {
		config.Run("apply", state...).Exits(0)
		e.Installer(append(state, "uninstall", e.Name)...).Exits(2, "release sample-b depends on sample")
	})
	e.Installer(append(state, "uninstall", e.Name+"-b", "--purge", "--yes")...).Exits(0)
	e.Absent("ConfigMap/sample/second", "Widget/default/needs-the-first")
	settled(e, sample, state...)
}

func TestTwoWebhookReleasesShareANamespace(t *testing.T) {
	e, sample := begin(t)
	twin := kit.New(t, shared)
	// The twin's program finds its own objects by name, so only a ConfigMap of it moves into the shared Namespace.
	second := twin.Sample().With(e.Expand(sample.Only("Namespace/sample").YAML() + "---\n" + configMap("twin", "")))
	e.Config(entry(twin.Name, second, "dependsOn: [sample]") + entry("sample", sample, "")).Run("apply").Exits(0)
	usable(twin)

	e.Installer("uninstall", twin.Name, "--purge", "--yes").Exits(0)
	e.Absent("ConfigMap/sample/twin", "Namespace/"+twin.Name)
	settled(e, sample)
}

func TestDownloadFailures(t *testing.T) {
	e, sample := begin(t)
	content := sample.First(1).YAML()
	var requests atomic.Int32
	address := serve(e, func(w http.ResponseWriter, r *http.Request) {
		switch name := filepath.Base(r.URL.Path); {
		case name == "hangs":
			<-r.Context().Done()
			return
		case name == "short":
			w.Header().Set("Content-Length", fmt.Sprint(len(content)+1))
		case name == "flaky" && requests.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprint(w, content)
	})
	apply := func(source string, args ...string) *kit.Run {
		return e.Config("- {name: sample, sources: [{ref: '"+address+source+"}]}").Run("apply", args...)
	}
	e.StoresNothing(func() {
		apply("/fine', sha256: "+strings.Repeat("a", 64)).Exits(2, "installer.yaml:4", "but is pinned to aaaa")
		apply("/short'").Exits(1, "cut short")
		apply("/hangs'", "--timeout", "2s").Exits(1, "no complete answer within 2s")
	})
	apply("/flaky'").Exits(0, "sample: applied")
}
