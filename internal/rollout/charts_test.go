package rollout_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

func TestUpgradeAndRollbackKeepGeneratedValues(t *testing.T) {
	e := beginWithChart(t)
	e.equal("the notes", e.applyChart("").Notes, "Log in to app.test with ***")
	running, kept := e.running(), e.kept()

	const upgraded = "values: {level: debug, extra: true}"
	e.write("app/templates/secret.yaml", "{{- $_ := randAlphaNum 20 }}"+e.read("app/templates/secret.yaml"))
	e.applyChart(upgraded)
	e.equal("the level", e.field("ConfigMap/app", "/data/level"), "debug")
	if e.equal("after the upgrade", e.kept(), kept); e.running() == running {
		t.Error("the random annotation has not rolled the pods")
	}
	token := e.field("Secret/extra", "/data/token")

	e.succeeds(e.installer.Rollback(t.Context(), e.release(e.Name).RollbackTo(0)))
	e.equal("the level", e.field("ConfigMap/app", "/data/level"), "info")
	e.equal("after the rollback", e.running(), running)
	e.equal("the token that the rollback has left", e.field("Secret/extra", "/data/token"), token)
	e.Check(e.Client.Delete(t.Context(), e.find("Secret/extra")))
	e.applyChart(upgraded)
	e.equal("the token of the revision that was undone", e.field("Secret/extra", "/data/token"), token)
	e.wantJobs("prepare-install prepare-upgrade prepare-upgrade")
}

func TestPasswordOutlivesItsSecretAndTheRecord(t *testing.T) {
	e := beginWithChart(t)
	e.applyChart("")
	running := e.running()
	e.Check(e.Client.Delete(t.Context(), e.find("Secret/app")))
	e.applyChart("")
	e.equal("after the Secret was lost", e.running(), running)

	e.loseState()
	e.applyChart("")
	e.equal("after the record was lost", e.running(), running)
}

func TestPasswordThatIsSetOrEditedWins(t *testing.T) {
	e := beginWithChart(t)
	e.applyChart("")
	pods := e.field("Deployment/app", "/spec/template")
	e.applyChart("values: {password: given}")
	if e.equal("the password", e.password(), "given"); e.field("Deployment/app", "/spec/template") == pods {
		t.Error("the checksum has not followed")
	}
	e.patch("kubectl-edit", "Secret/app", `{"stringData": {"password": "edited"}}`)
	e.applyChart("")
	e.equal("the password", e.password(), "edited")
}

func TestChartSeesTheCluster(t *testing.T) {
	e := beginWithChart(t)
	const lines = "valuesFrom: [{kind: Secret, name: values}]"
	if err := e.refused(lines).Err; !strings.Contains(err.Error(), "installer.yaml:9: valuesFrom: Secret/"+e.Name+"/values does not exist") {
		t.Errorf("got %v", err)
	}
	values := e.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: values}, stringData: {values.yaml: "level: one"}}`)
	e.applyChart(lines)
	version, err := e.Typed.Discovery().ServerVersion()
	e.Check(err)
	e.equal("the data", e.field("ConfigMap/app", "/data"), fmt.Sprintf("map[cluster:%s true level:one site:none unserved:0]", version))

	object.Set(values.Object, "level: two", "stringData", "values.yaml")
	e.Check(e.Client.Update(t.Context(), values))
	e.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: site}, data: {name: here}}`)
	e.applyChart(lines)
	e.equal("the data", e.field("ConfigMap/app", "/data"), fmt.Sprintf("map[cluster:%s true level:two site:here unserved:0]", version))

	e.write("app/templates/broken.yaml", "\n{{ fail .Values.password }}")
	e.equal("the error", e.refused("values: {password: hunter2}").Err.Error(), "execution error at (app/templates/broken.yaml:2:3): ***")
}

func TestOverridesWorkOnAChart(t *testing.T) {
	e := beginWithChart(t)
	e.RunServers(e.Name)
	for _, node := range []string{"NAME-a", "NAME-b"} {
		e.Create(`{apiVersion: v1, kind: Node, metadata: {name: ` + node + `, labels: {kubernetes.io/hostname: ` + node + `}}}`)
	}
	e.keys = `highAvailability: true
  images: [{from: images.test/team, to: mirror.test}]
  configMaps: {NAME/app: {level: overridden}}
  patches: [{target: {kind: Secret, name: app}, patch: '- {op: add, path: /metadata/labels, value: {patched: "yes"}}'}]`
	e.applyChart("values: {webhook: true}")
	e.equal("replicas", e.field("Deployment/app", "/spec/replicas"), "2")
	e.equal("the image", e.field("Deployment/app", "/spec/template/spec/containers/0/image"), "mirror.test/app:1")
	e.equal("the level", e.field("ConfigMap/app", "/data/level"), "overridden")
	e.equal("the label", e.field("Secret/app", "/metadata/labels/patched"), "yes")
}

func TestWebhookAnswersWithItsNewCertificate(t *testing.T) {
	for name, phases := range map[string]string{"ordinary": "", "once": "pre-install", "each time": "pre-install,pre-upgrade"} {
		t.Run(name, func(t *testing.T) {
			e := beginWithChart(t)
			e.RunServers(e.Name)
			if phases != "" {
				const file, line = "app/templates/webhook.yaml", "  name: tls\n"
				e.write(file, strings.Replace(e.read(file), line, line+"  annotations: {helm.sh/hook: '"+phases+"'}\n", 1))
			}
			e.applyChart("values: {webhook: true}")
			first, pods := e.field("Secret/tls", "/data"), e.kept()
			e.applyChart("values: {webhook: true, level: debug}")
			e.equal("the certificate and the pods", e.field("Secret/tls", "/data")+e.kept(), first+pods)
			if e.applyChart("values: {webhook: true, host: other.test}"); e.field("Secret/tls", "/data") == first {
				t.Error("the certificate has its old names")
			}
			e.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: NAME, name: judged}}`)
		})
	}
}

func TestFolderOfCRDsIsUpgraded(t *testing.T) {
	e := beginWithChart(t)
	crd := func(version, size string) string {
		return `{name: ` + version + `, served: true, schema: {openAPIV3Schema: {type: object, properties: {size: {` + size + `}}}}, storage: `
	}
	ship := func(versions string) *object.Object {
		text := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.NAME.test},
  spec: {group: NAME.test, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [` + versions + `]}}`
		e.write("app/crds/things.yaml", text)
		return e.Object(text)
	}
	ship(crd("v1", "type: integer") + "true}")
	e.write("app/templates/thing.yaml", `{{ if .Capabilities.APIVersions.Has "NAME.test/v1/Thing" }}
{apiVersion: NAME.test/v1, kind: Thing, metadata: {name: shipped}, size: 1}{{ end }}`)
	e.applyChart("")
	if e.Live(e.Object(`{apiVersion: NAME.test/v1, kind: Thing, metadata: {namespace: NAME, name: shipped}}`)) == nil {
		t.Error("the chart has not seen its own kind")
	}
	e.Create(`{apiVersion: NAME.test/v1, kind: Thing, metadata: {namespace: NAME, name: mine}, size: 5}`)

	ship(crd("v1", "type: integer, maximum: 3") + "true}")
	preview, err := e.installer.Preview(t.Context(), e.fromConfig(""))
	if e.Check(err); !strings.Contains(fmt.Sprint(preview.Findings), "mine") || !preview.Findings.Has(check.Warning) {
		t.Errorf("the new schema refuses a live object, and the findings are %v", preview.Findings)
	}

	ship(crd("v1", "type: integer") + "false}, " + crd("v2", "type: integer") + "true}")
	e.applyChart("")
	e.write("app/templates/thing.yaml", `{apiVersion: NAME.test/v2, kind: Thing, metadata: {name: shipped}, size: 1}`)
	definition, request := ship(crd("v2", "type: integer")+"true}"), e.fromConfig("")
	request.Options.MigrateStorage = true
	e.succeeds(e.installer.Apply(t.Context(), request))
	e.equal("the stored versions", fmt.Sprint(object.Strings(e.Live(definition).Object, "status", "storedVersions")), "[v2]")
	if e.Live(e.Object(`{apiVersion: NAME.test/v2, kind: Thing, metadata: {namespace: NAME, name: mine}}`)) == nil {
		t.Error("the user's object is gone")
	}
}
