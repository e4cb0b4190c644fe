//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/e2e/kit"
)

// repository is a team's folder with installer.yaml, and the site from which it takes its versions.
type repository struct {
	*kit.Env
	dir, site, address string
	admin, temp        string
}

func newRepository(e *kit.Env) *repository {
	r := &repository{Env: e, dir: e.TempDir(), site: e.TempDir(), admin: e.Kubeconfig, temp: e.TempDir()}
	server := httptest.NewServer(http.FileServer(http.Dir(r.site)))
	e.Cleanup(server.Close)
	r.address = server.URL
	return r
}

func (r *repository) shell(kubeconfig, script string) *kit.Run {
	r.Helper()
	command := r.Command("bash", "-e", "-c", script)
	command.Dir = r.dir
	command.Env = append(command.Env, "KUBECONFIG="+kubeconfig, "RUNNER_TEMP="+r.temp, "GITHUB_STEP_SUMMARY=summary.md",
		"PATH="+filepath.Dir(kit.Bin("installer"))+":"+os.Getenv("PATH"))
	return r.Launch(command)
}

// step runs the command that the shipped workflow has under an id.
func (r *repository) step(kubeconfig, id string) *kit.Run {
	r.Helper()
	text, err := os.ReadFile(filepath.Join(kit.Root(), "deploy", "github", "review.yaml"))
	r.Check(err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ ID, Run string } }
	}
	r.Check(yaml.Unmarshal(text, &workflow))
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.ID == id {
				return r.shell(kubeconfig, step.Run)
			}
		}
	}
	r.Fatalf("the workflow has no step %s", id)
	return nil
}

// planner returns the kubeconfig of the account that rbac --read-only binds.
func (r *repository) planner() string {
	roles := r.shell(r.admin, "installer rbac -c installer.yaml --read-only --service-account "+r.Name+"/planner").Exits(0).Stdout()
	r.Lacks(roles, "create", "update", "patch", "delete", "watch")
	r.Kubectl("apply", "-f", r.File("roles.yaml", roles)).Exits(0)
	r.As("system:serviceaccount:" + r.Name + ":planner")
	planner := r.Kubeconfig
	r.Eventually("the roles are in force", func() bool { return r.Installer("history", r.Name).Wait() == 0 })
	return planner
}

func TestUpgradeByPullRequest(t *testing.T) {
	t.Parallel()
	for name, publish := range map[string]func(r *repository) (file string){
		"manifest": func(r *repository) string {
			release := r.Sample()
			for version, colour := range map[string]string{"1.0.0": "blue", "2.0.0": "red"} {
				text := release.Setting("colour", colour).Switch("VERSION", version).YAML()
				r.Check(os.WriteFile(filepath.Join(r.site, "release-"+version+".yaml"), []byte(text), 0o600))
			}
			return "release-1.0.0.yaml"
		},
		"chart": func(r *repository) string {
			dir := r.SampleChart().Dir
			pack := "%s package %s --version %s --destination %s\n"
			r.shell("", fmt.Sprintf(pack, kit.Bin("helm"), dir, "1.0.0", r.site)+"sed -i s/blue/red/ "+dir+"/values.yaml\n"+
				fmt.Sprintf(pack, kit.Bin("helm"), dir, "2.0.0", r.site)).Exits(0)
			archives, err := filepath.Glob(filepath.Join(r.site, "*-1.0.0.tgz"))
			r.Check(err)
			return filepath.Base(archives[0])
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(kit.New(t, shared))
			config := r.ConfigText("- name: sample\n  namespace: sample\n  createNamespace: true\n  sources:\n  - ref: ") + r.address + "/" + publish(r) + "\n"
			r.Check(os.WriteFile(filepath.Join(r.dir, "installer.yaml"), []byte(config), 0o600))
			r.shell(r.admin, "installer pin -c installer.yaml && installer apply -c installer.yaml").Exits(0)
			planner := r.planner()

			r.shell("", "sed -i s/-1.0.0/-2.0.0/ installer.yaml").Exits(0)
			r.step(planner, "pins").Exits(3)
			r.shell("", "installer pin -c installer.yaml").Exits(0)
			r.step(planner, "pins").Exits(0)
			r.step(planner, "plan").Exits(0)
			comment := r.shell("", "cat plan.md").Exits(0, settings, `"red"`).Stdout()
			kit.Equal(r.Env, "the comment is of a whole plan", strings.Contains(comment, "may not read"), false)

			const download = `mkdir -p "$RUNNER_TEMP/approved" && mv plan.json "$RUNNER_TEMP/approved"`
			r.shell("", download).Exits(0)
			r.Kubeconfig = r.admin
			r.Patch("Role/sample/webhook", "rules: []")
			r.step(r.admin, "apply").Exits(2, "plan-outdated", "Role/sample/webhook")
			kit.Equal(r.Env, "the colour after the refusal", r.Field(settings, "data", "colour"), "blue")

			r.step(planner, "plan-again").Exits(0)
			r.shell("", "cat summary.md && "+download).Exits(0, "Role/sample/webhook")
			r.Delete("Pod/sample/" + r.Pods("sample", "app=webhook")[0].Name)
			r.step(r.admin, "apply-again").Exits(0, "revision 2")
			usable(r.Env)
			kit.Equal(r.Env, "the colour", r.Field(settings, "data", "colour"), "red")
		})
	}
}
