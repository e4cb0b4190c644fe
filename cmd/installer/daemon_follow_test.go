package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// follow writes the files, and starts a daemon on them whose interval never comes.
func follow(t *testing.T, name string, files map[string]string) *release {
	r := withConfigMaps(t, name)
	for file, content := range files {
		r.Check(os.MkdirAll(filepath.Join(r.Dir, filepath.Dir(file)), 0o700))
		r.Write(file, r.Expand(content))
	}
	r.Create(r.Expand("{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}"))
	var log strings.Builder
	daemon := r.Command(r.Context(), "run -c followed.yaml --listen 127.0.0.1:0 --interval 1h", r.Connect(r.Connection))
	daemon.Stderr = &log
	r.Check(daemon.Start())
	r.Cleanup(func() {
		_ = daemon.Wait()
		t.Log(log.String())
	})
	return r
}

func (r *release) awaitShown(text string) {
	r.Helper()
	r.Eventually("the ConfigMap shows "+text, func() bool {
		shown := r.ConfigMap("shown")
		return r.Client.Get(r.Context(), client.ObjectKeyFromObject(shown), shown) == nil && shown.Data["text"] == text
	})
}

const (
	followedHead = "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- name: NAME\n  namespace: NAME\n  sources:\n  - "
	shownHead    = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shown}\ndata:\n  text: "
)

func TestDaemonFollowsTheBaseOfAKustomization(t *testing.T) {
	r := follow(t, "follows-base", map[string]string{
		"followed.yaml": followedHead + "{ref: overlay/kustomization.yaml}", "overlay/kustomization.yaml": "resources: [../base]",
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": shownHead + "one",
	})
	r.awaitShown("one")
	r.Write("base/a.yaml", shownHead+"two")
	r.awaitShown("two")
}

func TestDaemonFollowsAChartAndItsValues(t *testing.T) {
	const values = "{{ .Values.file }}-{{ .Values.cluster }}"
	r := follow(t, "follows-chart", map[string]string{
		"followed.yaml": followedHead + "{ref: chart, valuesFiles: [v/a.yaml], " +
			"valuesFrom: [{kind: Secret, name: given, optional: true}]}",
		"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/values.yaml": "cluster: default",
		"chart/templates/a.yaml": shownHead + values, "v/a.yaml": "file: one",
	})
	r.awaitShown("one-default")
	r.Write("v/a.yaml", "file: two")
	r.awaitShown("two-default")
	r.Write("chart/templates/a.yaml", shownHead+"new-"+values)
	r.awaitShown("new-two-default")

	secret := func(value string) string {
		return r.Expand("{apiVersion: v1, kind: Secret, metadata: {name: given, namespace: NAME}, " +
			"stringData: {values.yaml: 'cluster: " + value + "'}}")
	}
	given := r.Create(secret("three"))
	r.awaitShown("new-two-three")
	r.Check(r.Client.Update(r.Context(), r.Object(secret("four"))))
	r.awaitShown("new-two-four")
	r.Check(r.Client.Delete(r.Context(), given))
	r.awaitShown("new-two-default")
}

func TestStatusTellsWhatTheDaemonCannotApply(t *testing.T) {
	const loop = `{{ $s := "x" }}{{ range until (int .Values.rounds) }}{{ $s = printf "%s%s" $s $s }}{{ end }}{{ len $s | quote }}`
	r := follow(t, "cannot-apply", map[string]string{
		"followed.yaml":    followedHead + "{ref: chart, valuesFiles: [a.yaml]}",
		"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/templates/a.yaml": shownHead + loop, "a.yaml": "rounds: 60",
	})
	awaitSummary := func(tells bool) {
		r.Helper()
		r.Eventually(fmt.Sprint("the summary's note is there: ", tells), func() bool {
			var summary corev1.ConfigMap
			key := client.ObjectKey{Namespace: r.StateNamespace(), Name: "staged-installer." + r.ID}
			return r.Client.Get(r.Context(), key, &summary) == nil && strings.Contains(summary.Data["notApplied"], "MiB of memory") == tells
		})
	}
	wantTold := func(lines ...string) {
		r.Helper()
		awaitSummary(true)
		for _, line := range lines {
			if out := r.Exits(3, line); strings.Count(out, "MiB of memory") != 1 {
				t.Errorf("installer %s:\n%s", line, out)
			}
		}
	}
	wantTold("status", "status NAME")
	r.Write("a.yaml", "rounds: 1")
	r.awaitShown("2")
	awaitSummary(false)
	r.Write("a.yaml", "rounds: 61")
	wantTold("status", "doctor")

	r.Exits(0, "uninstall NAME")
	if out := r.Exits(0, "status"); !strings.Contains(out, ": uninstalled") {
		t.Errorf("status:\n%s", out)
	}
}
