//go:build linux

package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/staged-installer/installer/e2e/kit"
)

func readsCRDs(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/customresourcedefinitions")
}

func wantsProtobuf(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "protobuf") }

func editSchema(e *kit.Env) {
	e.Kubectl("patch", "crd", e.Expand("widgets.sample.test"), "--type", "json", "--patch",
		`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/type", "value": "number"}]`).Exits(0)
}

func TestSchemasAreReadOnlyWhenSomeoneChangedThem(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	var asJSON atomic.Int32
	counted := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if readsCRDs(r) && !wantsProtobuf(r) {
			asJSON.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	sample.Run("apply", counted...).Exits(0, "nothing to do")
	kit.Equal(e, "CRDs read as JSON", asJSON.Load(), 0)

	editSchema(e)
	sample.Run("plan", "--exit-code", "--diff").Exits(3, "drifted: spec.versions", "number")
	sample.Apply()
	e.Lacks(e.Field(widgetsCRD, "spec", "versions"), "number")
	settled(e, sample)
}

func TestProxyThatKnowsNoProtobufDoesNoHarm(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	refusing := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if readsCRDs(r) && wantsProtobuf(r) {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}
		next.ServeHTTP(w, r)
	})
	ignoring := e.Proxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if readsCRDs(r) {
			r.Header.Set("Accept", "application/json")
		}
		next.ServeHTTP(w, r)
	})
	e.StoresNothing(func() {
		sample.Run("apply", refusing...).Exits(0, "nothing to do")
		sample.Run("apply", ignoring...).Exits(0, "nothing to do")
	})
}

func TestWhatChangesWhileASlowSourceIsAwaitedIsSeen(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	path := filepath.Join(t.TempDir(), "release.yaml")
	e.Check(syscall.Mkfifo(path, 0o600))
	run := e.Installer("plan", "--exit-code", "--name", e.Name, "-f", path)
	// This returns once the installer has opened the other end.
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
	e.Check(err)

	editSchema(e)
	_, err = pipe.WriteString(sample.YAML())
	e.Check(errors.Join(err, pipe.Close()))
	run.Exits(3, "drifted: spec.versions")
}
