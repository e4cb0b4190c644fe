//go:build linux && upstream

package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// tool is one way to install a manifest. Each has a user of its own in the audit log.
type tool struct {
	name string
	e    *kit.Env
	// apply brings a release to a manifest, waits as the tool does, and returns how long that took.
	apply func(release, manifest string) time.Duration
	// forget makes the tool let go of a release without touching its objects.
	forget func(release string)
}

func isChosen(b *testing.B, peer string) bool {
	chosen, err := regexp.MatchString("(?i)"+os.Getenv("BENCH_PEERS"), peer)
	if err != nil {
		b.Fatal(err)
	}
	return chosen
}

// chosenTools returns the installer and then the peers that BENCH_PEERS matches, each with a delay added to its round trips.
func chosenTools(b *testing.B, e *kit.Env, delay time.Duration) []tool {
	user := func() *kit.Env {
		theirs := kit.New(b, e.Cluster)
		if delay > 0 {
			theirs.MoveAway(delay)
		}
		return theirs
	}
	tools := []tool{installerTool(user())}
	if isChosen(b, "kubectl") {
		tools = append(tools, kubectlTool(user()))
	}
	if isChosen(b, "helm") {
		tools = append(tools, helmTool(user()))
	}
	if isChosen(b, "flux") {
		tools = append(tools, fluxTool(startFlux(published(b, "flux"), user())))
	}
	return tools
}

func installerTool(e *kit.Env) tool {
	return tool{"installer", e, func(release, manifest string) time.Duration {
		return e.Installer("apply", "-f", manifest, "--name", release).Exits(0).Took
	}, func(release string) {
		e.Kubectl("delete", "secret", "-n", "installer-system", "--ignore-not-found", "staged-installer."+release).Exits(0)
	}}
}

// runner runs a program with one home folder throughout, so that its caches are as warm as a user's.
func runner(e *kit.Env, program string) func(args ...string) time.Duration {
	home := e.TempDir()
	return func(args ...string) time.Duration {
		command := e.Command(program, args...)
		command.Env = append(command.Env, "HOME="+home)
		return e.Launch(command).Exits(0).Took
	}
}

func kubectlTool(e *kit.Env) tool {
	kubectl := runner(e, e.Cluster.Kubectl())
	return tool{"kubectl", e, func(_, manifest string) time.Duration {
		took := kubectl("apply", "--server-side", "--force-conflicts", "-f", manifest)
		if strings.Contains(read(e, manifest), "kind: Deployment") {
			for _, name := range tektonNamespaces {
				took += kubectl("rollout", "status", "deployment", "-n", name)
			}
		}
		return took
	}, func(string) {}}
}

func helmTool(e *kit.Env) tool {
	helm := runner(e, kit.Bin("helm"))
	chart := filepath.Dir(e.File("Chart.yaml", "{apiVersion: v2, name: release, version: 1.0.0}"))
	e.Check(os.Mkdir(filepath.Join(chart, "templates"), 0o755))
	return tool{"Helm", e, func(release, manifest string) time.Duration {
		e.Check(os.WriteFile(filepath.Join(chart, "templates", "release.yaml"), []byte(read(e, manifest)), 0o644))
		return helm("upgrade", "--install", release, chart, "--wait", "--force-conflicts", "--timeout", "30m")
	}, func(release string) { e.Kubectl("delete", "secret", "-l", "owner=helm,name="+release).Exits(0) }}
}

func fluxTool(f *flux) tool {
	e, applied := f.e, ""
	return tool{"Flux", e, func(release, manifest string) time.Duration {
		ref := "Kustomization/flux-system/" + release
		field, want := "lastAppliedRevision", fmt.Sprint(time.Now().UnixNano())
		if content := read(e, manifest); content != applied {
			f.Write("release/release.yaml", content)
			applied, want = content, f.push()
		} else {
			field = "lastHandledReconcileAt"
			e.Patch(ref, "metadata: {annotations: {reconcile.fluxcd.io/requestedAt: '"+want+"'}}")
		}
		started := time.Now()
		if e.Find(ref) == nil {
			e.Create(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: ` + release + `, namespace: flux-system},
				spec: {interval: 1h, retryInterval: 1s, timeout: 30m, prune: false, wait: true, path: ./release, sourceRef: {kind: GitRepository, name: flux-system}}}`)
		}
		e.Within(30*time.Minute, "Flux is done", func() bool {
			return e.Field(ref, "status", field) == want && strings.Contains(e.Field(ref, "status", "conditions"), "status:True type:Ready")
		})
		return time.Since(started)
	}, func(release string) {
		applied = ""
		e.Kubectl("delete", "kustomization", "-n", "flux-system", release).Exits(0)
	}}
}
