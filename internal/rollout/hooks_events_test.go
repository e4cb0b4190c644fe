package rollout_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/source"
)

// jobForEachPhase names each Job after its phase.
func jobForEachPhase() (hooks []string) {
	for _, event := range []object.HookEvent{object.OnInstall, object.OnUpgrade, object.OnRollback, object.OnDelete} {
		hooks = append(hooks, job(event.Pre(), event.Pre(), ""), job(event.Post(), event.Post(), ""))
	}
	return append(hooks, job("test", "test", ""))
}

// chart returns an apply of a chart that has the documents as its one template.
func (e *env) chart(documents []string, set ...string) pass {
	dir := e.TempDir()
	e.Check(os.Mkdir(filepath.Join(dir, "templates"), 0o755))
	e.Check(os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("{apiVersion: v2, name: hooks, version: 1.0.0}"), 0o644))
	e.Check(os.WriteFile(filepath.Join(dir, "templates", "all.yaml"), []byte(strings.Join(documents, "\n---\n")), 0o644))
	reader := render.Reader{Loader: &source.Loader{}, Values: chart.ValueFlags{Set: set}}
	sources, err := reader.Read(e.Context(), config.Release{Name: e.Name, Namespace: e.Name, Sources: []config.Source{{Ref: dir}}})
	e.Check(err)
	request := e.request()
	request.Chart = sources
	return applying(request)
}

func TestEachEventRunsItsHooksOnce(t *testing.T) {
	t.Parallel()
	hooks := jobForEachPhase()
	for name, revisions := range map[string]func(*env) (first, second pass){
		"manifests with other content": func(e *env) (pass, pass) {
			return e.applying(append(slices.Clone(hooks), settings(1))...), e.applying(append(slices.Clone(hooks), settings(2))...)
		},
		"a chart with other values": func(e *env) (pass, pass) {
			documents := append(slices.Clone(hooks), strings.Replace(settings(0), "0", "{{ .Values.version }}", 1))
			return e.chart(documents, "version=1"), e.chart(documents, "version=2")
		},
		"a chart with values that change no object": func(e *env) (pass, pass) {
			documents := append(slices.Clone(hooks), settings(1))
			return e.chart(documents, "unused=1"), e.chart(documents, "unused=2")
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithJobs(t)
			first, second := revisions(e)
			e.starts(first, "pre-install", "post-install")
			e.wantIdle(first)

			e.Check(e.Client.Delete(t.Context(), e.find(settings(1))))
			e.starts(first)
			e.wantLive([]string{settings(1)}, "settings")

			e.starts(second, "pre-upgrade", "post-upgrade")
			e.wantIdle(second)
			e.starts(e.rollingBack, "pre-rollback", "post-rollback")
			e.wantIdle(first)

			e.jobs.script("pre-delete", func() bool { return e.find(settings(1)) != nil })
			e.jobs.script("post-delete", func() bool { return e.find(settings(1)) == nil })
			e.starts(e.uninstalling, "pre-delete", "post-delete")
			e.wantLive(hooks, "pre-delete", "post-delete")
			e.wantIdle(e.uninstalling)
		})
	}
}

func TestHooksGoByWeightAroundTheRelease(t *testing.T) {
	e := beginWithJobs(t)
	weight := func(text string) string { return "helm.sh/hook-weight: '" + text + "'" }
	e.jobs.script("ten", func() bool { return e.find(settings(1)) == nil })
	e.jobs.script("after", func() bool { return e.find(settings(1)) != nil })
	e.starts(e.applying(append(account("pre-install", "", "configmaps"), settings(1),
		job("after", "post-install", weight("-9")), job("ten", "pre-install", weight("10")), job("nine", "pre-install", weight("9")),
		hook("v1", "Pod", "b", "pre-install", "", podSpec("default")), jobAs("runner", "a", "pre-install", ""),
		job("first", "pre-install", weight("-5")))...),
		"first", "a", "b", "nine", "ten", "after")
}

func TestDeletePoliciesThroughAFailureAndItsRetry(t *testing.T) {
	e := beginWithJobs(t)
	const phases = "pre-install,pre-upgrade"
	policy := func(text string) string { return "helm.sh/hook-delete-policy: " + text }
	hooks := []string{
		hook("v1", "Secret", "password", phases, "", "stringData: {a: b}"),
		hook("v1", "ServiceAccount", "runner", phases, policy("hook-succeeded"), ""),
		job("a-default", phases, ""), job("b-succeeded", phases, policy("hook-succeeded")),
		jobAs("runner", "c-failed", phases, policy("hook-failed")), job("d-last", phases, policy("before-hook-creation")),
	}
	first, second := e.applying(append(slices.Clone(hooks), settings(1))...), e.applying(append(slices.Clone(hooks), settings(2))...)

	e.jobs.script("c-failed", func() bool { return false })
	e.fails(first, "pre-install hook", "c-failed", podLog)
	e.wantStarted("a-default", "b-succeeded", "c-failed")
	e.wantLive(append(slices.Clone(hooks), settings(1)), "password", "a-default")

	e.jobs.script("c-failed", nil)
	e.starts(first, "c-failed", "d-last")
	e.wantLive(hooks, "password", "a-default", "c-failed", "d-last")
	if ttl := object.Int(e.find(hooks[2]).Object, 0, "spec", "ttlSecondsAfterFinished"); ttl != 60 {
		t.Errorf("the time to live is %d", ttl)
	}
	e.wantIdle(first)

	uid := e.find(hooks[0]).GetUID()
	e.starts(second, "a-default", "b-succeeded", "c-failed", "d-last")
	if e.find(hooks[0]).GetUID() == uid {
		t.Error("the Secret was not deleted before it was made")
	}
	e.starts(e.uninstalling)
	e.wantLive(hooks, "password")
}

func TestFailedPostHookIsAllThatRunsAgain(t *testing.T) {
	e := beginWithJobs(t)
	pod := hook("v1", "Pod", "post", "post-install", "helm.sh/hook-delete-policy: hook-succeeded", podSpec("default"))
	release := e.applying(settings(1), job("pre", "pre-install", succeeded), pod)
	e.jobs.script("post", func() bool { return false })
	e.fails(release, "post-install hook", podLog)
	e.wantStarted("pre", "post")
	e.wantLive([]string{pod}, "post")

	e.jobs.script("post", nil)
	e.starts(release, "post")
	e.wantLive([]string{pod})
	e.wantIdle(release)
}

func TestFailedDeleteHookKeepsTheRelease(t *testing.T) {
	e := beginWithJobs(t)
	release := []string{settings(1), job("pre", "pre-delete", "")}
	e.starts(e.applying(release...))
	e.jobs.script("pre", func() bool { return false })
	e.fails(e.uninstalling, "pre-delete hook", podLog, "--no-hooks")
	e.wantStarted("pre")
	e.wantLive(release, "settings", "pre")

	request := e.uninstallRequest()
	request.NoHooks = true
	e.starts(func(ctx context.Context, i *rollout.Installer) *rollout.Result { return i.Uninstall(ctx, request) })
	e.wantLive(release)
}

func TestHookThatLeavesTheReleaseIsNotPruned(t *testing.T) {
	e := beginWithJobs(t)
	password := hook("v1", "Secret", "password", "pre-install", "", "stringData: {a: b}")
	e.starts(e.applying(settings(1), password))
	o := e.starts(e.applying(settings(1)))
	if len(o.Changes) != 1 || o.Changes[0].Action != plan.Leave {
		t.Errorf("changes: %v", o.Changes)
	}
	e.wantLive([]string{password}, "password")
	e.wantIdle(e.applying(settings(1)))
}

func (e *env) loseState() {
	for _, label := range []string{"staged-installer/record", "staged-installer/blob"} {
		e.Check(e.Client.DeleteAllOf(e.Context(), &corev1.Secret{}, client.InNamespace(e.request().StateNamespace), client.HasLabels{label}))
	}
}

func TestReleaseThatHasLostItsRecordIsNotInstalledAgain(t *testing.T) {
	t.Parallel()
	hooks := append(jobForEachPhase(), settings(1))
	t.Run("manifests", func(t *testing.T) {
		e := beginWithJobs(t)
		e.starts(e.applying(hooks...), "pre-install", "post-install")
		e.loseState()
		e.starts(e.applying(hooks...), "pre-upgrade", "post-upgrade")
		e.wantIdle(e.applying(hooks...))
	})
	t.Run("a failed run in between", func(t *testing.T) {
		e := beginWithJobs(t)
		e.starts(e.applying(hooks...), "pre-install", "post-install")
		e.loseState()
		e.jobs.script("pre-upgrade", func() bool { return false })
		e.fails(e.applying(hooks...), "pre-upgrade hook")
		e.wantStarted("pre-upgrade")
		e.jobs.script("pre-upgrade", func() bool { return true })
		e.starts(e.applying(append(jobForEachPhase(), settings(2))...), "pre-upgrade", "post-upgrade")
	})
	const mode = `{apiVersion: v1, kind: ConfigMap, metadata: {name: mode}, data: {first: "{{ .Release.IsInstall }}"}}`
	seed := "{{ if .Release.IsInstall }}\n" + job("seed", "post-install,post-upgrade", "") + "\n{{ end }}"
	for name, test := range map[string]struct {
		chart    []string
		upgraded bool
		first    string
	}{
		"a chart as it was installed":      {[]string{mode}, false, "true"},
		"a chart that was upgraded":        {[]string{mode}, true, "false"},
		"a hook that only the install has": {[]string{mode, seed}, false, "false"},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithJobs(t)
			run := e.chart(test.chart)
			if e.Check(e.run(run).Err); test.upgraded {
				run = e.chart(test.chart, "a=b")
				e.Check(e.run(run).Err)
			}
			e.jobs.takeStarted()
			e.loseState()
			e.starts(run)
			if got := e.field(strings.Replace(mode, "{{ .Release.IsInstall }}", "", 1), "/data/first"); got != test.first {
				t.Errorf("IsInstall is %s", got)
			}
			e.wantIdle(run)
		})
	}
}

func TestRollbackLeavesThePasswordOfAFailedUpgrade(t *testing.T) {
	e := beginWithJobs(t)
	const password = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ randAlphaNum 20 }}"}}`
	e.starts(e.chart([]string{settings(1)}))
	e.jobs.script("after", func() bool { return false })
	e.fails(e.chart([]string{settings(2), password, job("after", "post-upgrade", "")}), "post-upgrade hook")
	e.wantStarted("after")
	e.starts(e.rollingBack)
	e.wantLive([]string{password}, "db")
}
