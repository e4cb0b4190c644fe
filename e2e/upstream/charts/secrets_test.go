//go:build linux && upstream

package charts

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/kit"
)

func TestPostgreSQLKeepsItsPassword(t *testing.T) {
	const version = "17.1.0"
	c := begin(t, pair{name: "postgresql", old: version})
	c.installer("apply", version)
	first := c.secrets()
	wantKept := func(after string) {
		t.Helper()
		if len(first) != 1 || !cmp.Equal(first, c.secrets()) {
			t.Fatalf("after %s, %v have become %v", after, first, c.secrets())
		}
	}
	c.writesNothing("apply", version)
	c.installer("apply --set primary.podLabels.upgraded=yes", version)
	wantKept("an upgrade")
	if output := c.run(0, installer, "uninstall postgresql"); !strings.Contains(output, "Secret/"+c.Name+"/postgresql") {
		t.Errorf("the uninstall does not name the Secret:\n%s", output)
	}
	wantKept("an uninstall")
	c.installer("apply", version)
	wantKept("a new install")
	c.writesNothing("apply", version)

	if c.installer("apply --regenerate postgresql:postgres-password", version); cmp.Equal(first, c.secrets()) {
		t.Error("--regenerate has kept the password")
	}
	c.writesNothing("apply", version)
	if c.run(0, installer, "uninstall postgresql --purge --yes"); len(c.secrets()) > 0 {
		t.Error("the purge has left the Secret")
	}
}

func TestRealSOPS(t *testing.T) {
	e, dir := apiserver.Alone(t), t.TempDir()
	key, err := exec.CommandContext(t.Context(), kit.Bin("age-keygen")).Output()
	e.Check(err)
	s := shell{t: t, kubeconfig: e.Kubeconfig(e.Config), env: []string{"PATH=" + filepath.Dir(kit.Bin("sops"))}}
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		e.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		e.Check(os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	encrypt := func(name, text string, flags ...string) string {
		flags = append(flags, "--encrypt --age", regexp.MustCompile(`age1\w+`).FindString(string(key)), write(name, text))
		return write(name, s.run(0, "sops", flags...))
	}
	write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	write("chart/templates/a.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {a: "{{ .Values.a | upper }} {{ .Values.b }}"}}`)
	apply := func(command, word string) []string {
		manifests := "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: " + word + "-secret}}\n---\n" +
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {a: " + word + "-map}}\n"
		return []string{
			command, "--name app -n", e.Name, "-f", filepath.Join(dir, "chart"), "-f", encrypt("db.yaml", manifests, "--encrypted-regex ^(data|stringData)$"),
			"--values", encrypt("a.yaml", "a: "+word+"-yaml"), "--values", encrypt("b.json", `{"b": "`+word+`-json"}`),
		}
	}
	s.run(2, installer, apply("apply", "hunter2")...)
	s.env = append(s.env, "SOPS_AGE_KEY="+string(key))
	s.run(0, installer, apply("apply", "hunter2")...)
	got := s.run(0, kubectl, "get -n", e.Name, "configmap/app configmap/db secret/db -o jsonpath={..data.a}")
	if want := "HUNTER2-YAML hunter2-json hunter2-map aHVudGVyMi1zZWNyZXQ="; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if diff := s.run(0, installer, apply("plan --diff", "hunter3")...); strings.Count(diff, "data.a\n") < 3 || strings.Contains(strings.ToLower(diff), "hunter") {
		t.Errorf("want three masked changes in\n%s", diff)
	}
}
