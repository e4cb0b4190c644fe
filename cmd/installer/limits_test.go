package main_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

const plainConfigMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"

// inputs is a folder in which the installer runs without a cluster.
type inputs struct {
	*testing.T
	dir string
}

func withInputs(t *testing.T, files map[string]string) inputs {
	in := inputs{t, t.TempDir()}
	for name, content := range files {
		in.write(name, content)
	}
	return in
}

func (in inputs) write(name, content string) {
	path := filepath.Join(in.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		in.Fatal(err)
	}
}

// exits wants an exit code, and a text on stderr. It returns stderr.
func (in inputs) exits(want int, line, text string) string {
	in.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(in.Context(), program(in.T).Path, strings.Fields(line)...)
	command.Dir, command.Env, command.Stderr = in.dir, append(program(in.T).Env, "HOME="+in.dir, "PATH="+os.Getenv("PATH")), &stderr
	_ = command.Run()
	if code := command.ProcessState.ExitCode(); code != want || !strings.Contains(stderr.String(), text) {
		in.Errorf("installer %s: exit code %d, want %d with %q, after:\n%.2000s", line, code, want, text, &stderr)
	}
	return stderr.String()
}

func chartWith(template string) map[string]string {
	return map[string]string{"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "chart/templates/a.yaml": template + "\n" + plainConfigMap}
}

// serve answers every request with the content, and counts them.
func serve(t *testing.T, content string) (url string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(content))
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const doubling = `{{ $s := "x" }}{{ range until 60 }}{{ $s = printf "%s%s" $s $s }}{{ end }}`
	withInputs(t, chartWith(doubling)).exits(2, "render -f chart", "MiB of memory")
	withInputs(t, chartWith(`{{ tpl "{{ range 100000000000 }}{{ end }}" . }}`)).exits(2, "render -f chart --timeout 300ms", "timed out")

	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for n := range 12 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", n+1, strings.Repeat(fmt.Sprintf("*a%d, ", n), 9))
	}
	url, _ := serve(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"+aliases)
	in := withInputs(t, map[string]string{
		"remote/kustomization.yaml": "resources: [" + url + "/a.yaml]",
		"values.yaml":               "{apiVersion: v1, kind: List, metadata: {name: a}, items: [" + strings.Repeat("1, ", 1<<20) + "]}",
		"dense.yaml":                "{apiVersion: a/v1, kind: A, metadata: {name: a}, x: [" + strings.Repeat("{a},", 90_000) + "]}",
		"long.yaml":                 "a: " + strings.Repeat("x", 17<<20),
		"text.yaml":                 "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: " + strings.Repeat("x", 9<<20) + "}}",
	})
	in.exits(2, "render -f remote", "aliases")
	in.exits(2, "render -f values.yaml", "values.yaml:1: the document is too large: it has more than")
	in.exits(2, "render -f dense.yaml", "dense.yaml:1: the document is too large: one object has more than")
	in.exits(2, "render -f long.yaml", "long.yaml:1: the document is too large: it is larger than")
	in.exits(2, "render -f text.yaml", "text.yaml:1: the object is larger than")
}

func TestPinnedOrMirroredKustomizationFetchesNothing(t *testing.T) {
	t.Parallel()
	url, requests := serve(t, plainConfigMap)
	for resource, what := range map[string]string{url + "/a.yaml": url, "file:///nowhere/repo.git//base": "a remote base"} {
		var archive bytes.Buffer
		packer, kustomization := tar.NewWriter(&archive), "resources: ['"+resource+"']"
		if err := errors.Join(packer.AddFS(fstest.MapFS{"kustomization.yaml": {Data: []byte(kustomization)}}), packer.Close()); err != nil {
			t.Fatal(err)
		}
		published, _ := serve(t, archive.String())
		config := "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- {name: a, sources: [{ref: '" + published + "/a.tar'%s}]}"
		in := withInputs(t, map[string]string{
			"folder/kustomization.yaml": kustomization, "open.yaml": fmt.Sprintf(config, ""),
			"pinned.yaml": fmt.Sprintf(config, fmt.Sprintf(", sha256: '%x'", sha256.Sum256(archive.Bytes()))),
		})
		for _, line := range []string{"render -c pinned.yaml", "render -f folder --mirror mirror", "pin -c open.yaml", "mirror -c open.yaml mirror"} {
			in.exits(2, line, "the kustomization fetches "+what)
		}
	}
	if requests.Load() > 0 {
		t.Errorf("%d requests", requests.Load())
	}
	withInputs(t, map[string]string{"folder/kustomization.yaml": "resources: [" + url + "/a.yaml]"}).exits(0, "render -f folder", "sha256")
}

func TestChartTellsOfWhatLiesOutsideIt(t *testing.T) {
	t.Parallel()
	url, requests := serve(t, `{"type": "string"}`)
	in := withInputs(t, chartWith(""))
	in.write("private.txt", "")
	in.write("chart/values.schema.json", `{"$schema": "`+url+`/meta.json", "$defs": {"n": {"type": "integer"}}, "properties": {
		"remote": {"$ref": "`+url+`/a.json#/b"}, "file": {"$ref": "etc/passwd"}, "local": {"$ref": "#/$defs/n"}}}`)
	if err := os.Symlink("../private.txt", filepath.Join(in.dir, "chart", "link.txt")); err != nil {
		t.Fatal(err)
	}
	in.exits(0, "render -f chart --set remote=1", "refers to "+url+"/a.json, which is not fetched")
	in.exits(0, "render -f chart", "link.txt is a link to")
	in.exits(2, "render -f chart --set local=text", "do not meet values.schema.json")
	if requests.Load() > 0 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestPinnedChartTakesNoRemoteValues(t *testing.T) {
	t.Parallel()
	url, requests := serve(t, "a: b")
	const config = "{apiVersion: staged-installer/v1, kind: Installation, releases: [{name: a, sources: [{ref: %q, valuesFiles: [%q]}]}]}"
	in := withInputs(t, map[string]string{"open.yaml": fmt.Sprintf(config, url+"/a.tgz", url+"/values.yaml")})
	in.exits(2, "pin -c open.yaml", "no pin covers the values in "+url+"/values.yaml")

	in = withInputs(t, chartWith(""))
	sum := regexp.MustCompile(`sha256: (\w+)`).FindStringSubmatch(in.exits(0, "render -f chart", ""))[1]
	in.write("pinned.yaml", strings.Replace(fmt.Sprintf(config, "chart", url+"/values.yaml"), "valuesFiles", "sha256: '"+sum+"', valuesFiles", 1))
	in.exits(2, "render -c pinned.yaml", "no pin covers the values in")
	if requests.Load() > 0 {
		t.Errorf("%d requests", requests.Load())
	}
}
