package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
