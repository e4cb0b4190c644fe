package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/load"
	"github.com/staged-installer/installer/internal/report"
)

// recalls reports whether an apply with these flags would do without decoding its input.
func (s *guarded) recalls(flags load.Flags) bool {
	a := newApp(nil, io.Discard, io.Discard)
	a.progress, a.report = report.NewProgress(a.err), func(apply.Event) {}
	defer a.progress.Close()
	a.scope = load.Scope{StateNamespace: s.Name, Namespace: flags.Namespace}
	loader := a.loader(flags, false)
	_, requests, err := a.prepare(s.Context(), loader, loader.Recalling)
	s.Check(err)
	return requests[0].Decode != nil
}

func TestOnlyUnchangedInputIsRecalled(t *testing.T) {
	s := newGuarded(t)
	const config = "{apiVersion: staged-installer/v1, kind: Installation, releases: [{name: mine, sources: [{ref: release.yaml}], %s}]}"
	w := workstation{t}
	s.run(0, "apply"+input)
	same := load.Flags{Sources: []string{"release.yaml"}, Name: "mine"}
	// A busy server may miss the time for a recall, which costs only speed.
	s.Eventually("the input is recalled", func() bool { return s.recalls(same) })
	s.run(0, "apply"+input, "nothing to do", "sha256: ")

	w.write("installer.yaml", config, "configMaps: {"+s.Name+"/settings: {colour: red}}")
	elsewhere, loosened := same, same
	elsewhere.Namespace, loosened.HighAvailability = "other", new(false)
	for _, flags := range []load.Flags{elsewhere, loosened, {Configs: []string{"installer.yaml"}}} {
		if s.recalls(flags) {
			t.Errorf("recalled with %+v", flags)
		}
	}
	s.ship(nil, "colour: blue", "colour: blue, colour: green")
	for range 2 {
		s.run(0, "apply"+input, "the last one wins")
	}
}

func TestRemoteBaseOfAPackedKustomizationIsReadEveryTime(t *testing.T) {
	s := newGuarded(t)
	var colour atomic.Value
	base := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "{apiVersion: v1, kind: ConfigMap, metadata: {name: remote}, data: {colour: %s}}", colour.Load())
	}))
	defer base.Close()
	workstation{t}.write("packed/kustomization.yaml", "resources: [%q]", base.URL+"/base.yaml")
	s.Check(exec.CommandContext(t.Context(), "tar", "-czf", "packed.tgz", "packed").Run())
	for _, next := range []string{"blue", "red"} {
		colour.Store(next)
		s.run(0, "apply -f packed.tgz --name packed -n NAME", "ConfigMap/NAME/remote")
	}
}
