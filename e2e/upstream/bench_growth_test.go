//go:build linux && upstream

package upstream

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/kit"
)

// manyObjects writes a release of a Namespace and ConfigMaps.
func manyObjects(e *kit.Env, name string, count int) string {
	var manifest strings.Builder
	fmt.Fprintf(&manifest, "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: %s\n", name)
	for i := range count - 1 {
		fmt.Fprintf(&manifest, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings-%d\n  namespace: %s\ndata:\n  text: %s\n", i, name, strings.Repeat("x", 200))
	}
	return e.File("many.yaml", manifest.String())
}

const roundTrip = 50 * time.Millisecond

func BenchmarkManyObjects(b *testing.B) {
	e, f := begin(b), newFigures(b)
	tools := chosenTools(b, e, roundTrip)
	for round := 0; b.Loop(); round++ {
		for i, t := range alternating(tools, round) {
			name := fmt.Sprint("many-", round, "-", i)
			f.time("5,000 objects", t, name, manyObjects(e, name, 5000))
			t.forget(name)
			e.Kubectl("delete", "namespace", name).Exits(0)
		}
	}
}

// numbered repeats a text, with each copy's number in the place of #.
func numbered(text string, count int) string {
	var all strings.Builder
	for n := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(n)))
	}
	return all.String()
}

// cost measures a first run of the installer, and a second that has nothing to do.
func (f *figures) cost(e *kit.Env, row string, requests func(run func()) int, args ...string) {
	for _, work := range []string{"install", "no-op"} {
		awaitQuiet(e)
		row := row + ", " + work
		f.add(row, "Requests", float64(requests(func() {
			run := e.Installer(append([]string{"apply"}, args...)...)
			cpu, peak := run.Usage()
			f.add(row, "Seconds", run.Exits(0).Took.Seconds())
			f.add(row, "CPU seconds", cpu.Seconds())
			f.add(row, "Peak MiB", peak)
		})))
	}
}

func BenchmarkGrowth(b *testing.B) {
	e, f := begin(b), newFigures(b)
	requests := func(run func()) int { return len(e.Requests(run)) }
	for round := 0; b.Loop(); round++ {
		for _, size := range []int{1, 10} {
			// Each release has a state namespace of its own, so that none reads another's record.
			measure := func(what string, count int, input func(name string) []string) {
				name := fmt.Sprint(strings.ToLower(what), "-", round, "-", count)
				f.cost(e, fmt.Sprint(count, " ", what), requests, append(input(name), "--state-namespace", name+"-state", "-n", name, "--create-namespace")...)
			}
			measure("objects", 500*size, func(name string) []string { return []string{"--name", name, "-f", manyObjects(e, name, 500*size)} })
			measure("Deployments", 50*size, func(name string) []string {
				return []string{"--name", name, "-f", e.File("release.yaml", numbered(idleDeployment, 50*size))}
			})
			measure("releases", 5*size, func(name string) []string {
				e.Create(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + name + `}}`)
				var releases string
				for n := range 5 * size {
					manifest := e.File("release.yaml", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}", n))
					releases += fmt.Sprintf("- {name: r%d, sources: [{ref: %q}]}\n", n, manifest)
				}
				return []string{"-c", e.Config(releases).Path}
			})
		}
	}
}

// idleDeployment has no replicas, since one node cannot run 500 pods.
const idleDeployment = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app#}, spec: {replicas: 0, selector: {matchLabels: {app: app#}},
  template: {metadata: {labels: {app: app#}}, spec: {containers: [{name: app, image: app}]}}}}
`

// bare is an API server without pods, as a program's environment.
type bare struct {
	*kit.Env
	api *apiserver.Env
}

func beginBare(b *testing.B) bare {
	api := apiserver.Alone(b)
	return bare{&kit.Env{TB: b, Kubeconfig: api.Kubeconfig(api.Config)}, api}
}

// requests counts by a proxy, which costs time.
func (e bare) requests(run func()) int {
	var count atomic.Int32
	direct := e.Kubeconfig
	e.Kubeconfig = e.api.Kubeconfig(e.api.Proxy(e.api.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		count.Add(1)
		next.ServeHTTP(w, r)
	}))
	run()
	e.Kubeconfig = direct
	return int(count.Load())
}

func BenchmarkWebhookGrowth(b *testing.B) {
	e, f := beginBare(b), newFigures(b)
	server := e.api.Webhook(e.api.Name, "server")
	e.api.RunControllers(e.api.Name)
	for b.Loop() {
		for _, count := range []int{10, 100} {
			pods := strings.NewReplacer("replicas: 0, ", "", "app#", "server").Replace(idleDeployment)
			manifest := e.File("release.yaml", strings.ReplaceAll(server.Guards(count)+"---\n"+server.Service()+"\n"+pods, "NAME", e.api.Name))
			f.cost(e.Env, fmt.Sprint(count, " webhooks"), e.requests, "--name", "guards", "-n", e.api.Name, "-f", manifest)
			e.Installer("uninstall", "guards").Exits(0)
		}
	}
}
