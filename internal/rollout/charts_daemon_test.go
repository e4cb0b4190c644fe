package rollout_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/daemon"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/report"
)

// runDaemon follows a config and the files, and returns its log so far. Its interval is too long to explain any pass.
func (e *chartEnv) runDaemon(lines string, files ...string) (log func() string) {
	out, err := os.Create(e.write("log/daemon", ""))
	e.Check(err)
	settings := daemon.Settings{Listen: "127.0.0.1:0", Interval: time.Hour, Defaults: e.release(e.Name)}
	path := e.configure(lines)
	settings.Load = func(context.Context) daemon.Config {
		request, err := e.load(path)
		return daemon.Config{Releases: []daemon.Wanted{{Request: request, Err: err}}, Paths: files}
	}
	ended := make(chan error)
	go func() {
		ended <- daemon.New(e.installer, report.NewLog(out, e.installer.Redactor), settings).Run(e.Context())
	}()
	e.Cleanup(func() {
		e.Check(<-ended)
		e.Check(out.Close())
		e.Log(e.read("log/daemon"))
	})
	return func() string { return e.read("log/daemon") }
}

func (e *chartEnv) awaitLevel(level string) {
	e.Helper()
	e.Eventually("the level is "+level, func() bool {
		settings := e.find("ConfigMap/app")
		return settings != nil && object.String(settings.Object, "data", "level") == level
	})
}

func TestDaemonFollowsValues(t *testing.T) {
	e := beginWithChart(t)
	// The hook's name changes at the first upgrade, and the daemon would hold that back for a while.
	e.write("app/templates/hook.yaml", "")
	file := e.write("values/file.yaml", "level: first")
	log := e.runDaemon("valuesFiles: [values/file.yaml]\nvaluesFrom: [{kind: Secret, name: values, optional: true}]", file)
	e.Eventually("the install has ended", func() bool { return strings.Contains(log(), `"applied"`) })
	kept := e.kept()

	e.write("values/file.yaml", "level: second")
	e.awaitLevel("second")
	e.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: values}, stringData: {values.yaml: "level: created"}}`)
	e.awaitLevel("created")
	e.patch("kubectl-edit", "Secret/values", `{"stringData": {"values.yaml": "level: edited"}}`)
	e.awaitLevel("edited")
	e.Eventually("the upgrade has ended", func() bool { return strings.Contains(log(), `"revision":4`) })

	e.patch("kubectl-edit", "Secret/values", `{"stringData": {"values.yaml": "password: [hunter2"}}`)
	e.Eventually("the log names the broken values", func() bool { return strings.Contains(log(), "/values values.yaml:1") })
	e.Check(e.Client.Delete(t.Context(), e.find("ConfigMap/app")))
	e.awaitLevel("edited")

	e.Check(e.Client.Delete(t.Context(), e.find("Secret/values")))
	e.awaitLevel("second")
	e.equal("lines about the broken values", fmt.Sprint(strings.Count(log(), "/values values.yaml:1")), "1")
	e.equal("after all upgrades", e.kept(), kept)
	if strings.Contains(log(), "hunter2") || strings.Contains(log(), e.password()) {
		t.Error("the log holds a password")
	}
}

func TestDaemonForgetsTheSecretsOfOldRevisions(t *testing.T) {
	e := beginWithChart(t)
	e.write("app/templates/hook.yaml", "")
	e.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: values}, stringData: {level: secret-0}}`)
	log := e.runDaemon("valuesFrom: [{kind: Secret, name: values, key: level, targetPath: level}]")
	for n := range 5 {
		level := fmt.Sprint("secret-", n)
		e.patch("kubectl-edit", "Secret/values", `{"stringData": {"level": "`+level+`"}}`)
		e.awaitLevel(level)
		// A revision whose pass is cut short may have left its values behind, and so stays known.
		e.Eventually("the pass has ended", func() bool { return strings.Contains(log(), fmt.Sprint(`"revision":`, n+1)) })
		e.equal("the present value", e.installer.Redactor.Redact(level), object.Redacted)
	}
	e.equal("the first value", e.installer.Redactor.Redact("secret-0"), "secret-0")
}

func TestDaemonPrunesNothingForAKindThatIsGoneForAMoment(t *testing.T) {
	e := beginWithChart(t)
	definition := gadgetCRD(narrow("v1"))
	e.write("app/templates/optional.yaml", `{{ if .Capabilities.APIVersions.Has "NAME.test/v1" }}`+configMap("optional", "a: b")+"{{ end }}")
	base := e.release(e.Name+"-base", definition)
	e.succeeds(e.installer.Apply(t.Context(), base))
	log := e.runDaemon("")
	e.Eventually("the install has ended", func() bool { return strings.Contains(log(), `"applied"`) })
	uid := e.find("ConfigMap/optional").GetUID()

	e.Check(e.Client.Delete(t.Context(), e.find(definition)))
	e.Eventually("a pass has seen that the kind is gone", func() bool {
		e.patch("kubectl-edit", "ConfigMap/app", fmt.Sprintf(`{"metadata": {"annotations": {"wake": "%d"}}}`, time.Now().Unix()))
		return strings.Contains(log(), "drops an object") || e.find("ConfigMap/optional") == nil
	})
	e.succeeds(e.installer.Apply(t.Context(), base))
	e.Check(e.Client.Delete(t.Context(), e.find("ConfigMap/app")))
	e.Eventually("a later pass has ended", func() bool { return e.find("ConfigMap/app") != nil })
	if optional := e.find("ConfigMap/optional"); optional == nil || optional.GetUID() != uid {
		t.Error("the object has been pruned")
	}
}
