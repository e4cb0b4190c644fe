//go:build linux

// Package scripts tests the scripts in e2e on machines that lack something.
package scripts

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// machine returns a PATH with only these programs of this machine, and with stand-ins that run a line of shell.
func machine(t *testing.T, programs string, standIns map[string]string) string {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("bash cat env " + programs) {
		found, err := exec.LookPath(name)
		check(t, err)
		check(t, os.Symlink(found, filepath.Join(dir, name)))
	}
	for name, line := range standIns {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+line+"\n"), 0o755))
	}
	return "PATH=" + dir
}

func run(t *testing.T, env []string, program string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = env
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestMachineWithoutTheClusterIsToldBeforeAnyBuild(t *testing.T) {
	const linux, user = "echo Linux", "echo 1000"
	for reason, standIns := range map[string]map[string]string{
		"this is Darwin":     {"uname": "echo Darwin"},
		"no apt-get":         {"uname": linux},
		"no sudo":            {"uname": linux, "apt-get": "", "id": user},
		"to make namespaces": {"uname": linux, "apt-get": "", "id": user, "sudo": "exit 1"},
	} {
		standIns["go"] = "echo go has run >&2"
		env := []string{machine(t, "", standIns)}
		for _, target := range []string{"demo", "sandbox", "test"} {
			output, err := run(t, env, "make", "-C", "../..", target)
			if err == nil || !strings.Contains(output, reason) || !strings.Contains(output, "make test-unit") || strings.Contains(output, "go has run") {
				t.Errorf("make %s, where %q is the reason: %v\n%s", target, reason, err, output)
			}
		}
	}
}

// published returns the files as their makers lay them out. Each program holds its own name.
func published(t *testing.T) map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq("kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy kubectl") {
		address := "/dl.k8s.io/release/v1.34.3/bin/linux/" + runtime.GOARCH + "/" + name
		files[address], files[address+".sha256"] = name, fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "coredns"), []byte("coredns"), 0o755))
	archive, err := exec.CommandContext(t.Context(), "tar", "-cz", "-C", dir, "coredns").Output()
	check(t, err)
	address := "/github.com/coredns/coredns/releases/download/v1.11.1/coredns_1.11.1_linux_" + runtime.GOARCH + ".tgz"
	files[address], files[address+".sha256"] = string(archive), fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), path.Base(address))
	return files
}

func fetchWithoutConda(t *testing.T, files map[string]string) (bin, output string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := files[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprint(w, content)
	}))
	defer server.Close()
	bin = t.TempDir()
	env := []string{machine(t, "curl sha256sum chmod mv tar gzip", map[string]string{"go": "echo " + runtime.GOARCH}), "E2E_MIRROR=" + server.URL}
	output, err = run(t, env, "../fetch-kubernetes.sh", "1.34.3", bin, t.TempDir())
	return bin, output, err
}

func TestProgramsAreDownloadedWithoutConda(t *testing.T) {
	bin, output, err := fetchWithoutConda(t, published(t))
	programs, _ := filepath.Glob(filepath.Join(bin, "*"))
	if err != nil || len(programs) != 7 {
		t.Fatalf("%v, programs %v\n%s", err, programs, output)
	}
	for _, program := range programs {
		content, _ := os.ReadFile(program)
		if _, err := exec.LookPath(program); err != nil || string(content) != filepath.Base(program) {
			t.Errorf("%s holds %q: %v", program, content, err)
		}
	}
}

func TestFaultyDownloadIsNamedAndNotKept(t *testing.T) {
	kubelet := "/dl.k8s.io/release/v1.34.3/bin/linux/" + runtime.GOARCH + "/kubelet"
	for _, test := range []struct {
		spoil func(files map[string]string)
		want  string
	}{
		{func(files map[string]string) { files[kubelet] = "kube" }, "kubelet does not match its checksum"},
		{func(files map[string]string) { files[kubelet+".sha256"] = "" }, "kubelet does not match its checksum"},
		{func(files map[string]string) { delete(files, kubelet) }, "kubelet could not be downloaded"},
		{func(files map[string]string) { delete(files, kubelet+".sha256") }, "kubelet could not be downloaded"},
	} {
		files := published(t)
		test.spoil(files)
		bin, output, err := fetchWithoutConda(t, files)
		if _, statErr := os.Stat(filepath.Join(bin, "kubelet")); err == nil || statErr == nil || !strings.Contains(output, test.want) {
			t.Errorf("want %q, got %v\n%s", test.want, err, output)
		}
	}
}
