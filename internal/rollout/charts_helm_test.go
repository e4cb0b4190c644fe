package rollout_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

// helmInstall is how one of the tools that are built on Helm installs.
type helmInstall struct {
	manager    string
	serverSide bool
	// recordIn is the namespace of the record, or "" for the release's.
	recordIn string
}

var helm4 = helmInstall{manager: "helm", serverSide: true}

// installAs makes the objects and the record that the tool would, and returns the record.
func (e *chartEnv) installAs(tool helmInstall, values string) *object.Object {
	e.Helper()
	version, err := e.Typed.Discovery().ServerVersion()
	e.Check(err)
	cluster := chart.Cluster{Version: version.GitVersion, APIVersions: []string{"apps/v1/Deployment"}, Now: time.Now().Add(-time.Hour)}
	loaded, err := e.fromConfig("values: "+values).Chart.Render(e.Context(), cluster)
	e.Check(err)
	var manifest []byte
	for _, document := range loaded.Documents {
		o := document.Object
		if object.IsHook(o) {
			continue
		}
		text, err := yaml.Marshal(o.Object)
		e.Check(err)
		manifest = append(append(manifest, "---\n"...), text...)
		o.SetNamespace(e.Name)
		o.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm"})
		o.SetAnnotations(map[string]string{"meta.helm.sh/release-name": e.Name, "meta.helm.sh/release-namespace": e.Name})
		if tool.serverSide {
			e.Check(e.Client.Apply(e.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner(tool.manager)))
		} else {
			e.Check(e.Client.Create(e.Context(), o, client.FieldOwner(tool.manager)))
		}
	}
	if tool.recordIn != "" {
		e.Create(`{apiVersion: v1, kind: Namespace, metadata: {name: NAME` + tool.recordIn + `}}`)
	}
	return e.Create(`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, stringData: {release: ` + e.helmRecord(manifest, values) + `},
		metadata: {namespace: NAME` + tool.recordIn + `, name: sh.helm.release.v1.NAME.v1,
			labels: {owner: helm, name: NAME, status: deployed, version: "1"}}}`)
}

func (e *chartEnv) helmRecord(manifest []byte, values string) string {
	type file struct {
		Name string `json:"name"`
		Data []byte `json:"data"`
	}
	entries, err := os.ReadDir(filepath.Join(e.dir, "app", "templates"))
	e.Check(err)
	var templates []file
	for _, entry := range entries {
		templates = append(templates, file{"templates/" + entry.Name(), []byte(e.read("app/templates/" + entry.Name()))})
	}
	config, err := yaml.YAMLToJSON([]byte(values))
	e.Check(err)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	e.Check(json.NewEncoder(writer).Encode(map[string]any{
		"name": e.Name, "namespace": e.Name, "version": 1, "info": map[string]string{"status": "deployed"},
		"manifest": string(manifest), "config": json.RawMessage(config),
		"chart": map[string]any{"metadata": map[string]string{"name": "app", "version": "1.0.0"}, "templates": templates},
	}))
	e.Check(writer.Close())
	// Env.Object would replace this word.
	return `"` + strings.ReplaceAll(base64.StdEncoding.EncodeToString(packed.Bytes()), "NAME", `\x4eAME`) + `"`
}

func (e *chartEnv) read(file string) string {
	content, err := os.ReadFile(filepath.Join(e.dir, file))
	e.Check(err)
	return string(content)
}

func (e *chartEnv) wantOwnsNothing(manager, name string) {
	e.Helper()
	if slices.Contains(object.Owners(e.find(name), nil), manager) {
		e.Errorf("%s still owns fields of %s", manager, name)
	}
}

func TestTakeOverRestartsNothing(t *testing.T) {
	for name, tool := range map[string]helmInstall{
		"Helm 4": helm4, "Helm 3": {manager: "helm"}, "Flux": {manager: "helm-controller", recordIn: "-flux"},
		"Fleet": {manager: "fleetagent", recordIn: "-fleet"}, "Terraform": {manager: "terraform-provider-helm_v3.1.0_x5"},
	} {
		t.Run(name, func(t *testing.T) {
			e := beginWithChart(t)
			record := e.installAs(tool, "{level: debug}")
			running, kept := e.running(), e.kept()
			e.patch("kubectl-edit", "ConfigMap/app", `{"data": {"site": "edited"}}`)
			e.applyChart("values: {level: debug}")
			e.equal("the hand edit", e.field("ConfigMap/app", "/data/site"), "edited")
			e.equal("after the take-over", e.running(), running)
			e.wantJobs("")
			e.wantOwnsNothing(tool.manager, "Deployment/app")
			warning := findingOf(e.writesNothing("values: {level: debug}"), check.StillManaged)
			e.equal("the warning's object", warning.Object, object.RefOf(record).String())

			e.adopt = true
			e.applyChart("values: {level: debug}")
			e.equal("the record's owner", e.Live(record).GetLabels()["owner"], "staged-installer")
			e.adopt = false
			e.equal("the warning", findingOf(e.applyChart("values: {level: info}"), check.StillManaged).Message, "")
			e.equal("after an upgrade", e.kept(), kept)
			e.wantJobs("prepare-upgrade")
		})
	}
}

func TestTakeOverPrintsTheValuesThatItWouldLose(t *testing.T) {
	e := beginWithChart(t)
	e.installAs(helm4, "{level: debug, password: hunter2}")
	running := e.running()
	_, lines, _ := strings.Cut(findingOf(e.refused(""), check.AdoptionChangesSettings).Fix, "\n")
	if !strings.HasPrefix(lines, "values:\n  level: debug\n  password: '***'\n") {
		t.Fatalf("the lines are %q", lines)
	}
	e.refused(lines)
	e.applyChart(strings.Replace(lines, "***", "hunter2", 1))
	e.equal("after the take-over", e.running(), running)
}

func TestTakeOverWithOtherValuesIsAnUpgradeAndPrunes(t *testing.T) {
	e := beginWithChart(t)
	record := e.installAs(helm4, "{level: debug, extra: true, leftover: true}")
	password, token := e.password(), e.field("Secret/extra", "/data/token")
	e.adopt = true
	e.equal("the finding", string(findingOf(e.refused(""), check.AdoptionChangesSettings).Severity), string(check.Error))
	e.applyChart("values: {level: info, extra: false, leftover: false}")
	e.equal("the level", e.field("ConfigMap/app", "/data/level"), "info")
	e.equal("the password", e.password(), password)
	e.equal("the record's owner", e.Live(record).GetLabels()["owner"], "staged-installer")
	e.equal("the token that Helm has drawn", e.field("Secret/extra", "/data/token"), token)
	if e.wantJobs("prepare-upgrade"); e.find("ConfigMap/leftover") != nil {
		t.Error("what only Helm's revision had is still there")
	}
}

// followWayBack does what the kubectl commands in the docs say. The upstream tests run them, with the real Helm.
func (e *chartEnv) followWayBack() {
	page, err := os.ReadFile("../../docs/adoption.md")
	e.Check(err)
	secrets := e.Typed.CoreV1().Secrets(e.Name)
	commands := regexp.MustCompile(`(?m)^kubectl (label|delete) secret -n \S+ -l (\S+)(?: owner=(\S+))?`)
	for _, command := range commands.FindAllStringSubmatch(string(page), -1) {
		selected, err := secrets.List(e.Context(), metav1.ListOptions{LabelSelector: strings.ReplaceAll(command[2], "RELEASE", e.Name)})
		e.Check(err)
		for _, secret := range selected.Items {
			if command[1] == "delete" {
				e.Check(e.Client.Delete(e.Context(), &secret))
			} else {
				e.patch("kubectl-edit", "Secret/"+secret.Name, `{"metadata": {"labels": {"owner": "`+command[3]+`"}}}`)
			}
		}
	}
}

func TestWayBackRestoresHelmsRecordAndLeavesNoState(t *testing.T) {
	e := beginWithChart(t)
	record := e.installAs(helm4, "{level: debug}")
	password := e.password()
	e.adopt = true
	e.applyChart("values: {level: debug}")
	e.followWayBack()
	back := e.Live(record)
	e.equal("Helm's record", fmt.Sprint(back.GetLabels(), back.Object["data"]), fmt.Sprint(record.GetLabels(), record.Object["data"]))
	secrets, err := e.Typed.CoreV1().Secrets(e.Name).List(t.Context(), metav1.ListOptions{})
	e.Check(err)
	for _, secret := range secrets.Items {
		if secret.Name != "app" && secret.Name != record.GetName() {
			t.Errorf("Secret %s is left", secret.Name)
		}
	}

	// Helm's upgrade marks the objects as its own again, and owns what it changes.
	const mark = `"metadata": {"annotations": {"meta.helm.sh/release-name": "NAME", "meta.helm.sh/release-namespace": "NAME"}}`
	e.patch("helm", "Deployment/app", `{`+mark+`}`)
	e.patch("helm", "ConfigMap/app", `{`+mark+`, "data": {"level": "helms"}}`)
	e.adopt = false
	e.refused("")
	e.applyChart("values: {level: info}")
	e.equal("the level after a second take-over", e.field("ConfigMap/app", "/data/level"), "info")
	e.equal("the password", e.password(), password)
	e.wantOwnsNothing("helm", "ConfigMap/app")
}

func TestRecordThatOutlivesAnUninstallIsNotTakenOver(t *testing.T) {
	e := beginWithChart(t)
	e.installAs(helm4, "{level: debug}")
	e.applyChart("values: {level: debug}")
	e.succeeds(e.installer.Uninstall(t.Context(), e.uninstallRequest()))
	if findingOf(e.applyChart(""), check.StillManaged).Message == "" {
		t.Error("Helm could delete the new install, and nothing says so")
	}
	e.wantJobs("prepare-install")
}

func TestDamagedRecordOfHelmIsRefused(t *testing.T) {
	e := beginWithChart(t)
	record := e.installAs(helm4, "{}")
	running := e.running()
	object.Set(record.Object, "damaged", "stringData", "release")
	e.Check(e.Client.Update(t.Context(), record))
	if err := e.refused("").Err; !strings.Contains(err.Error(), record.GetName()) {
		t.Errorf("got %v", err)
	}
	e.Check(e.Client.Delete(t.Context(), record))
	e.equal("without the record", string(findingOf(e.refused(""), check.HelmRecordUnread).Severity), string(check.Error))
	request := e.fromConfig("")
	request.SkipChecks = []string{string(check.HelmRecordUnread)}
	e.succeeds(e.installer.Apply(t.Context(), request))
	e.equal("after a take-over without the record", e.running(), running)
}
