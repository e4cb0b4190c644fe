//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func serve(e *kit.Env, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	e.Cleanup(server.Close)
	return server.URL
}

func TestBadInputExits2AndWritesNothing(t *testing.T) {
	e, _ := begin(t)
	const good = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: good}\n---\n"
	address := serve(e, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/page" {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprint(w, "<!DOCTYPE html>\n<html>Sign in</html>")
	})
	withLogin := strings.Replace(address, "//", "//user:hunter2@", 1)
	for source, want := range map[string]string{
		e.File("a.yaml", good+"kind: Secret\n  apiVersion: v1\n"):                                                            "a.yaml:6: malformed YAML",
		e.File("b.yaml", good+"apiVersion: v1\nmetadata: {name: x}\n"):                                                       "b.yaml:5: the document has no kind",
		e.File("c.yaml", good+"apiVersion: v1\nkind: Secret\n"):                                                              "c.yaml:5: the Secret has no name",
		e.File("d.yaml", "# nothing\n---\n"):                                                                                 "d.yaml: holds no objects",
		e.File("e.yaml", good+"{apiVersion: apps/v1, kind: Deploymnet, metadata: {name: x}}"):                                "e.yaml:5: the cluster does not serve apps/v1 Deploymnet",
		e.File("f.yaml", good+"{apiVersion: v1, kind: ConfigMap, metadata: {name: good, namespace: default}, data: {a: b}}"): "f.yaml:1, with other content",
		e.TempDir():                       "holds no objects",
		"no-such-file":                    "no such file",
		address + "/page":                 "/page:1: this is an HTML",
		withLogin + "/gone?token=hunter2": "/gone: the server answered 404",
	} {
		e.StoresNothing(func() {
			run := e.Installer("apply", "-f", source, "--name", e.Name, "-o", "json").Exits(2, want)
			run.JSON()
			e.Lacks(run.Output(), "hunter2")
		})
	}
	e.Installer("apply", "-f", e.File("g.yaml", good)).Exits(2, "--name")
	e.Installer("apply", "--nmae", "x").Exits(2, "unknown flag")
	e.Installer("aply").Exits(2, "apply")
}

func TestFileFolderStdinAndURLAreTheSameRelease(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	piped := e.Command(kit.Bin("installer"), "apply", "-f", "-")
	piped.Stdin, piped.Env = strings.NewReader(sample.YAML()), append(piped.Env, "INSTALLER_NAME="+e.Name)
	address := serve(e, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, sample.YAML()) })
	e.StoresNothing(func() {
		e.Launch(piped).Exits(0, "sample: nothing to do")
		for _, source := range []string{filepath.Dir(sample.File()), address} {
			e.Installer("apply", "-f", source, "--name", e.Name).Exits(0, "nothing to do")
		}
	})
}
