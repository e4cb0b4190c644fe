//go:build linux && upstream

package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/staged-installer/installer/e2e/kit"
)

// platform is eight releases, as a config for the installer and as one for Helmfile. Four of them use the kinds of others.
type platform struct {
	e   *kit.Env
	dir string
	// samples are the two copies of the sample, each under a name of its own.
	samples [2]*kit.Env
	// releases and helmReleases are the entries of the two configs.
	releases, helmReleases string
}

const (
	platformTask = `{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: greet, namespace: default},
  spec: {description: "{{ .Values.colour }}", ` + steps + `}}`
	platformPipeline = `{apiVersion: tekton.dev/v1, kind: Pipeline, metadata: {name: greet, namespace: default},
  spec: {tasks: [{name: greet, taskRef: {name: greet}}]}}`
	platformWidget = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: one, namespace: default}, spec: {size: 1}}`
	badWidget      = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: bad, namespace: default}, spec: {size: 0}}`
)

// newPlatform loads the images, and writes the charts and both configs.
func newPlatform(e *kit.Env) *platform {
	p := &platform{e: e, dir: e.TempDir()}
	tekton := tektonManifest(e.TB, "v1.15.0")
	loadTekton(e, tekton)
	loadGatekeeper(e)
	loadGatekeeperHooks(e, newGatekeeper)

	// Helm takes a manifest only as a chart's template.
	p.add("pipelines", "default", tekton, p.chart("pipelines", read(e, tekton)), "{}")
	chart := gatekeeperChart(e.TB, newGatekeeper)
	p.add("gatekeeper", gatekeeperSystem, chart, chart, "{replicas: 1, postInstall: {probeWebhook: {enabled: false}}}")
	for n := range p.samples {
		p.samples[n] = kit.New(e.TB, e.Cluster)
		p.addChart(p.samples[n].Name, p.samples[n].Sample().YAML())
	}
	template, _, _ := strings.Cut(policy, "\n---")
	p.addChart("policies", template, "gatekeeper")
	p.addChart("tasks", platformTask, "pipelines")
	p.addChart("builds", platformPipeline, "tasks")
	p.addChart("widgets", p.samples[0].Expand(platformWidget), p.samples[0].Name)
	p.write("installer.yaml", e.ConfigText(p.releases))
	p.write("helmfile.yaml", "helmDefaults: {wait: true, timeout: 600}\nreleases:\n"+p.helmReleases)
	return p
}

func (p *platform) write(name, content string) {
	path := filepath.Join(p.dir, name)
	p.e.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	p.e.Check(os.WriteFile(path, []byte(content), 0o644))
}

func (p *platform) chart(name, template string) string {
	p.write(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	p.write(name+"/templates/all.yaml", template)
	p.paint(name, "blue")
	return filepath.Join(p.dir, name)
}

// paint sets the one value of a chart.
func (p *platform) paint(chart, colour string) { p.write(chart+"/values.yaml", "colour: "+colour) }

func (p *platform) addChart(name, template string, needs ...string) {
	chart := p.chart(name, template)
	p.add(name, "default", chart, chart, "{}", needs...)
}

func (p *platform) add(name, namespace, source, helmChart, values string, needs ...string) {
	if values != "{}" {
		source += ", values: " + values
	}
	list := strings.Join(needs, ", ")
	p.releases += fmt.Sprintf("- {name: %s, namespace: %s, createNamespace: true, sources: [{ref: %s}], dependsOn: [%s]}\n", name, namespace, source, list)
	if list == "gatekeeper" {
		list = gatekeeperSystem + "/gatekeeper"
	}
	p.helmReleases += fmt.Sprintf("- {name: %s, namespace: %s, chart: %s, values: [%s], needs: [%s]}\n", name, namespace, helmChart, values, list)
}

// apply runs the installer on all releases, or with further flags on one.
func (p *platform) apply(flags ...string) time.Duration {
	return p.e.Installer(append([]string{"apply", "-c", filepath.Join(p.dir, "installer.yaml")}, flags...)...).Exits(0).Took
}

// sync runs Helmfile until it succeeds, as its user would: a webhook's pod can be Ready before it answers.
func (p *platform) sync(flags ...string) (took time.Duration) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		own := []string{"--file", filepath.Join(p.dir, "helmfile.yaml"), "--helm-binary", kit.Bin("helm"), "sync", "--sync-args", "--force-conflicts"}
		command := p.e.Command(kit.Bin("helmfile"), append(own, flags...)...)
		command.Env = append(command.Env, "HOME="+p.dir, "HELMFILE_UPGRADE_NOTICE_DISABLED=true")
		run := p.e.Launch(command)
		if run.Wait() == 0 || attempt == attempts {
			return took + run.Exits(0).Took
		}
		took += run.Took
		fmt.Println("Helmfile has failed, and runs again")
	}
}

// awaitUsable returns once every server denies what is invalid.
func (p *platform) awaitUsable() {
	awaitTekton(p.e)
	for e, invalid := range map[*kit.Env]string{p.e: exemptNamespace, p.samples[0]: badWidget, p.samples[1]: badWidget} {
		e.Eventually("a webhook answers", func() bool { return strings.Contains(fmt.Sprint(e.Try(invalid, "All")), "denied the request") })
	}
}
