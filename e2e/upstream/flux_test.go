//go:build linux && upstream

package upstream

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// flux is the real kustomize-controller, and a stand-in for the source-controller that serves a checkout.
type flux struct {
	kit.Checkout
	e          *kit.Env
	controller *kit.Run
	address    string
	artifacts  sync.Map
}

func startFlux(crds string, e *kit.Env) *flux {
	f := &flux{Checkout: e.Checkout("installer-system"), e: e}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, _ := f.artifacts.Load(r.URL.Path)
		_, _ = w.Write(content.([]byte))
	}))
	e.Cleanup(server.Close)
	f.address = server.URL
	e.Kubectl("apply", "--server-side", "-f", crds).Exits(0)
	awaitCRDs(e)
	e.Create("{apiVersion: v1, kind: Namespace, metadata: {name: flux-system}}")
	e.Create(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system},
		spec: {interval: 1h, url: "https://git.invalid/repository"}}`)
	command := e.Command(kit.Bin("flux/kustomize-controller"), "--metrics-addr=127.0.0.1:0", "--health-addr=127.0.0.1:0", "--requeue-dependency=1s")
	command.Env = append(command.Env, "RUNTIME_NAMESPACE=flux-system")
	f.controller = e.Launch(command)
	return f
}

// push publishes the checkout as a new revision, and returns that.
func (f *flux) push() string {
	content := f.Archive()
	digest := fmt.Sprintf("%x", sha256.Sum256(content))
	f.artifacts.Store("/"+digest, content)
	revision, now := "main@sha1:"+digest[:40], time.Now().UTC().Format(time.RFC3339)
	f.e.Kubectl("patch", "gitrepository", "flux-system", "-n", "flux-system", "--subresource=status", "--type=merge", "-p", fmt.Sprintf(`{"status": {
		"observedGeneration": 1, "artifact": {"url": "%s/%s", "path": %[2]q, "digest": "sha256:%[2]s", "revision": %q, "lastUpdateTime": %q},
		"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded", "message": "", "lastTransitionTime": %[4]q}]}}`,
		f.address, digest, revision, now)).Exits(0)
	return revision
}

func (f *flux) follow(name, path string) {
	f.e.Create(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: ` + name + `, namespace: flux-system},
		spec: {interval: 1h, prune: true, path: ` + path + `, sourceRef: {kind: GitRepository, name: flux-system}}}`)
}

func (f *flux) awaitApplied(name, revision string) {
	f.e.Helper()
	ref := "Kustomization/flux-system/" + name
	f.e.Eventually(name+" is applied", func() bool {
		return f.e.Find(ref) != nil && f.e.Field(ref, "status", "lastAppliedRevision") == revision &&
			f.e.Field(ref, "status", "observedGeneration") == f.e.Field(ref, "metadata", "generation")
	})
}
