//go:build linux

package e2e

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

func drawWebhook(random *rand.Rand, servers []*kit.Env) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	in := []*kit.Env{servers[random.IntN(len(servers))], servers[random.IntN(len(servers))]}
	return rule(oneOf("CREATE", "UPDATE", "CREATE, UPDATE", "CREATE, UPDATE", `"*"`, "DELETE"),
		oneOf("pods", "pods", "pods/*", "pods/binding", "pods/status", "serviceaccounts/token", "endpointslices", `"*"`, `"*/*"`,
			"replicasets, deployments", "leases, secrets", "endpoints", "events"), in[:1+random.IntN(2)]...) +
		oneOf("", "", "", "", "", ", failurePolicy: Ignore", ", objectSelector: {matchLabels: {app: webhook}}",
			", objectSelector: {matchExpressions: [{key: app, operator: NotIn, values: [webhook]}]}",
			`, matchConditions: [{name: a, expression: 'request.operation != "UPDATE"'}]`,
			`, matchConditions: [{name: a, expression: '!(request.resource.resource in ["pods", "serviceaccounts"])'}]`)
}

// foreseen returns the servers that doctor says would not come back, and the commands that it advises.
func foreseen(servers []*kit.Env) (down []string, commands []string) {
	run := servers[0].Installer("doctor", "-o", "json")
	run.Wait()
	for _, finding := range run.JSON().Findings {
		for _, e := range servers {
			if list, _, _ := strings.Cut(finding.Message, " cannot come back"); finding.Code == "cold-start-deadlock" && strings.Contains(list, e.Name) {
				down, commands = append(down, e.Name), append(commands, strings.Split(finding.Fix, "\n")[1:]...)
			}
		}
	}
	slices.Sort(down)
	return slices.Compact(down), commands
}

// TestColdStartIsForeseenAndCured runs alone, since its repair looks at the whole cluster. E2E_DRAWS sets the number of draws.
func TestColdStartIsForeseenAndCured(t *testing.T) {
	var all []*kit.Env
	for range 3 {
		e := kit.New(t, shared)
		e.Kubectl("apply", "-f", e.Sample().File()).Exits(0)
		all = append(all, e)
	}
	draws, _ := strconv.Atoi(cmp.Or(os.Getenv("E2E_DRAWS"), "3"))
	random := seeded(t)
	for n := range draws {
		servers := all[:2+random.IntN(2)]
		var guards []guard
		for _, e := range servers {
			awaitWebhook(e)
			webhooks := []string{drawWebhook(random, servers), drawWebhook(random, servers)}
			guards = append(guards, guard{e, webhooks[:1+random.IntN(2)]})
			guards[len(guards)-1].create()
			t.Logf("draw %d: %s has %q", n, e.Name, guards[len(guards)-1].webhooks)
		}
		down, _ := foreseen(servers)
		t.Logf("draw %d: doctor foresees %v", n, down)
		stopAllPods(servers, guards...)
		onlyTheOthersComeBack(servers, down)
		if len(down) > 0 {
			servers[0].Installer("repair", "--yes", "--timeout", "90s").Exits(0)
		}
		for _, e := range servers {
			leftAsItWas(e)
			e.Delete(guardHook)
		}
	}
}

// stayDown is how long a server must stay down after the others are back. One that nothing stops takes 2 to 5 s.
const stayDown = 8 * time.Second

func onlyTheOthersComeBack(servers []*kit.Env, down []string) {
	for _, e := range servers {
		if !slices.Contains(down, e.Name) {
			e.Within(3*time.Minute, e.Name+" comes back, since doctor has not named it", func() bool { return hasEndpoints(e) })
		}
	}
	since := time.Now()
	servers[0].Eventually("the rest has stayed down", func() bool {
		for _, e := range servers {
			if slices.Contains(down, e.Name) && hasEndpoints(e) {
				e.Fatalf("%s has come back, although doctor has named it", e.Name)
			}
		}
		return len(down) == 0 || time.Since(since) > stayDown
	})
}

func TestAdvisedChangeOpensAColdStartDeadlock(t *testing.T) {
	e, sample := begin(t)
	sample.Apply()
	release := sample.Patch(configHook, `webhooks: [{name: all.sample.test, admissionReviewVersions: [v1], sideEffects: None,
		clientConfig: {service: {name: webhook, namespace: sample, path: /validate}}, `+rule("CREATE, UPDATE", `"*/*"`, e)+"}]")
	release.Run("plan").Exits(0, "warning cold-start-deadlock", "after this change, if all pods stop, Service/sample/webhook cannot come back")
	release.Apply()
	e.Lacks(release.Setting("greeting", "hi").Run("plan").Exits(0).Output(), "warning cold-start-deadlock")

	servers := []*kit.Env{e}
	down, commands := foreseen(servers)
	kit.Equal(e, "servers that would stay down", down, []string{e.Name})
	e.Launch(e.Command("sh", "-ec", strings.ReplaceAll(strings.Join(commands, "\n"), "kubectl", e.Cluster.Kubectl()))).Exits(0)
	down, _ = foreseen(servers)
	kit.Equal(e, "servers that would stay down after the change", len(down), 0)
	stopAllPods(servers)
	awaitWebhook(e)
}
