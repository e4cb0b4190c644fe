package main

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	shippedSecret = `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: login}, stringData: {password: first-password}}`
	shippedRole   = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: NAME, name: server},
  rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
	spareConfig = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: spare}}`
	shippedCRD  = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.NAME.test},
  spec: {group: NAME.test, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, description: old, properties: {size: {type: integer, maximum: 9}, legacy: {type: string}}}}}]}}`
	input = " -f release.yaml --name mine"
)

// ship writes the release with more documents, after pairs of texts are replaced in all.
func (s *guarded) ship(more []string, replacements ...string) {
	text := strings.NewReplacer(replacements...).Replace(strings.Join(append(more, s.documents...), "\n---\n"))
	workstation{s.TB}.write("release.yaml", "%s", strings.ReplaceAll(text, "NAME", s.Name))
}

func (s *guarded) edit(document, patch string) {
	s.Helper()
	s.Check(s.Client.Patch(s.Context(), s.Object(document), client.RawPatch(types.JSONPatchType, []byte(patch)), client.FieldOwner("kubectl-edit")))
}

// reader returns the flag for a user who may get and list the resources of all groups.
func (s *guarded) reader(name string, resources ...string) string {
	rule := rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: resources, Verbs: []string{"get", "list"}}
	return " --kubeconfig " + s.Kubeconfig(s.User(name, rule))
}

// viewed is about what Kubernetes's own role view allows.
var viewed = []string{"namespaces", "configmaps", "services", "endpointslices", "pods", "deployments", "horizontalpodautoscalers",
	"poddisruptionbudgets", "persistentvolumeclaims"}

func (s *guarded) wantSteps(line string, want ...string) {
	s.Helper()
	_, stdout := s.run(0, line+" -o json")
	var document struct {
		Releases []struct {
			Stages []struct {
				Steps []struct{ Action, Object string }
			}
		}
	}
	s.Check(json.Unmarshal([]byte(stdout), &document))
	var got []string
	for _, stage := range document.Releases[0].Stages {
		for _, step := range stage.Steps {
			if step.Action != "wait" && step.Action != "probe" {
				got = append(got, step.Action+" "+strings.ReplaceAll(step.Object, s.Name, "NAME"))
			}
		}
	}
	if strings.Join(got, "; ") != strings.Join(want, "; ") {
		s.Errorf("installer %s: got steps %q, want %q", line, got, want)
	}
}

func TestPlanShowsWhatItCannotSeeAsNeitherChangedNorClean(t *testing.T) {
	s := newGuarded(t)
	more := []string{shippedSecret, shippedRole, spareConfig}
	s.ship(more)
	s.run(0, "apply"+input)
	viewer := s.reader("viewer", viewed...)
	s.wantSteps("plan" + input + viewer)
	s.run(0, "plan"+input+viewer, "no change in what could be read, 4 objects unchanged; the rest is not checked",
		"not-checked Secret/NAME/login", "not-checked Role/NAME/server", "not-checked ValidatingWebhookConfiguration/NAME", "the release's record")
	s.wantSteps("plan" + input + s.reader("neighbour", "namespaces"))
	s.run(1, "plan"+input+s.reader("stranger", "nodes"), "cannot list")

	s.ship(more[:2], "first-password", "second-password", "colour: blue", "shade: dark", "verbs: [get]", "verbs: [list]")
	s.wantSteps("plan"+input+viewer, "update ConfigMap/NAME/settings")
	s.run(0, "plan --diff"+input+viewer, "data.colour", "data.shade", "may only read")
	s.run(2, "plan --out plan.json"+input+viewer, "could not read all of release mine")
	if _, err := os.Stat("plan.json"); err == nil {
		t.Error("a partial plan was saved")
	}
	s.wantSteps("plan --out plan.json"+input+s.reader("auditor", "*"),
		"update Secret/NAME/login", "update Role/NAME/server", "update ConfigMap/NAME/settings", "delete ConfigMap/NAME/spare")
	s.run(0, "apply --plan plan.json"+input)
	s.run(0, "plan"+input+s.reader("auditor-2", "*"), "nothing to do", "not known to answer: NAME.guard.test")
}

func TestPlanOfAChartWithoutItsSecrets(t *testing.T) {
	s := newGuarded(t)
	w := workstation{t}
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.write("chart/templates/all.yaml", "%s", `{{- $password := randAlphaNum 16 }}
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ $password }}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: sums}, data: {sum: "{{ sha256sum $password }}", colour: "{{ .Values.colour }}",
  ca: {{ (genCA "ca" 9).Cert | quote }}, upgrade: "{{ .Release.Revision }}"}}`)
	const chart = " -f chart --name app -n NAME"
	s.run(0, "plan --out plan.json"+chart)
	s.run(0, "apply --plan plan.json"+chart)
	viewer := s.reader("viewer", viewed...)
	s.wantSteps("plan" + chart + viewer)
	s.wantSteps("plan --set colour=red"+chart+viewer, "update ConfigMap/NAME/sums")

	s.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: values}, stringData: {values.yaml: "colour: red"}}`)
	w.write("installer.yaml", `{apiVersion: staged-installer/v1, kind: Installation, releases: [{name: app, namespace: %s,
  sources: [{ref: chart, valuesFrom: [{kind: Secret, name: values}]}]}]}`, s.Name)
	s.run(0, "plan -c installer.yaml"+viewer, "no change in what could be read", "its values are unknown")
}

func TestPlanRefusesWhatTheServerWould(t *testing.T) {
	s := newGuarded(t)
	reader := s.reader("reader", "*")
	const gadget = `{apiVersion: NAME.test/v1, kind: Gadget, metadata: {namespace: NAME, name: a}, size: 1}`
	elsewhere := []string{`{apiVersion: v1, kind: Namespace, metadata: {name: NAME-new}}`, strings.Replace(guardServer, "NAME", "NAME-new", 1)}
	more := append([]string{shippedCRD, gadget}, elsewhere...)
	for _, user := range []string{"", reader} {
		s.ship(more)
		s.run(0, "plan"+input+user)
		for cause, change := range map[string][]string{
			"replicaz":        {"replicas: 1", "replicaz: 1"},
			"replicas":        {"replicas: 1", "replicas: many"},
			"imagePullPolicy": {"image: a,", "image: a, imagePullPolicy: Sometimes,"},
			"selector":        {"selector: {matchLabels: {app: server}},", ""},
			"metadata.labels": {"version: 1.2.3", "version: 1 2"},
			"sise":            {"size: 1}", "sise: 1}"},
			"less than or":    {"size: 1}", "size: 10}"},
		} {
			s.ship(more, change...)
			s.run(2, "plan"+input+user, "invalid-object", "release.yaml:", cause)
		}
	}
	s.ship(nil)
	s.run(0, "apply"+input)
	s.server.Deny("not today")
	s.ship(nil, "colour: blue", "colour: red")
	s.run(2, "plan"+input, "invalid-object ConfigMap/NAME/settings", "not today")
	s.ship(nil, "colour: blue", "colour: red", "image: a,", "image: b,")
	s.run(0, "plan"+input, "old-webhook-denies")
}

// The server's OpenAPI calls each of the fields that are left out here required.
func TestSchemasRefuseNothingThatTheServerTakes(t *testing.T) {
	s := newGuarded(t)
	s.ship([]string{
		`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NAME}}`,
		`{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NAME}}`,
		`{apiVersion: v1, kind: LimitRange, metadata: {namespace: NAME, name: a}, spec: {}}`,
		`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: a}, addressType: IPv4}`,
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: NAME, name: Any_name}, spec: {maxUnavailable: 1}}`,
		strings.Replace(shippedCRD, "versions: [", "versions: [{name: v0, schema: {openAPIV3Schema: {type: object}}}, ", 1),
	}, "image: a,", "image: a, lifecycle: {preStop: {sleep: {}}}, startupProbe: {httpGet: {port: 80, httpHeaders: [{name: Accept}]}},")
	s.run(0, "plan"+input)
	s.run(0, "plan"+input+s.reader("reader", "*"))
}

// writeApp writes a chart that has a password in a Secret and in a ConfigMap, and returns the flags for it.
func (s *guarded) writeApp() string {
	w := workstation{s.TB}
	w.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.write("chart/values.yaml", "{password: 'old&secret', colour: blue}")
	w.write("chart/templates/all.yaml", "%s", `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: "{{ .Values.password }}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {url: "db:{{ .Values.password }}@host", colour: {{ .Values.colour }} }}
---
{{ if .Values.broken }}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {replicas: -1, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
{{ end }}`)
	return " -f chart --name app -n NAME"
}

func TestCopyOfASecretStaysOutOfTheCommentAndTheFile(t *testing.T) {
	s := newGuarded(t)
	chart := s.writeApp()
	s.run(0, "apply"+chart)
	plan := "plan -o markdown --set password=new&secret" + chart
	for _, flags := range []string{" --out plan.json", s.reader("viewer", viewed...)} {
		if _, comment := s.run(0, plan+flags, `+   "***"`); strings.Contains(comment, "&secret") {
			t.Errorf("with%s, the comment has a password:\n%s", flags, comment)
		}
	}
	// A plain digest would let anyone try passwords.
	encoded, _ := json.Marshal("db:old&secret@host")
	sum := sha256.Sum256(encoded)
	if text, _ := os.ReadFile("plan.json"); strings.Contains(string(text), hex.EncodeToString(sum[:8])) {
		t.Errorf("the file has a digest of the password:\n%s", text)
	}
}

func TestOnlyItsOwnFailureResumesTheSavedPlanOfAChart(t *testing.T) {
	s := newGuarded(t)
	chart := s.writeApp()
	s.run(0, "apply"+chart)
	const red, broken = " --set colour=red", " --skip-check invalid-object --set colour=green,broken=true"
	s.run(0, "plan --out plan.json"+chart+red)
	s.run(1, "apply"+chart+broken)
	s.run(2, "apply --plan plan.json"+chart+red, "plan-outdated", "data.colour has been changed since")

	// The second run gets as far as the first.
	own := chart + broken + ",colour=yellow"
	s.run(0, "plan --out plan.json"+own+s.reader("reader", "*"))
	s.run(1, "apply --plan plan.json"+own, "spec.replicas")
	s.edit(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: app}}`, `[{"op": "remove", "path": "/data/colour"}]`)
	s.run(1, "apply --plan plan.json"+own, "spec.replicas")
}

func TestImageThatAnotherObjectRunsIsAChange(t *testing.T) {
	s := newGuarded(t)
	canary := func(tag string) []string {
		return []string{`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: canary}, data: {image: "registry.test/app:` + tag + `"}}`}
	}
	s.ship(canary("2"), "image: a,", "image: 'registry.test/app:1',")
	s.run(0, "apply"+input)
	s.ship(canary("3"), "image: a,", "image: 'registry.test/app:2',")
	s.run(0, "plan -o markdown"+input, "`1 → 2` `app`", "`2 → 3` `app`")
}

func TestMarkdownLeadsWithWhatMatters(t *testing.T) {
	s := newGuarded(t)
	s.ship([]string{shippedSecret, shippedRole, spareConfig, shippedCRD}, "image: a,", "image: 'registry.test/app:1',")
	s.run(0, "apply"+input)
	s.edit(neededConfig, "[{\"op\": \"add\", \"path\": \"/data/motto\", \"value\": \"``` @all </details> <b>\\n# title\"}]")
	s.edit(guardServer, `[{"op": "add", "path": "/spec/template/spec/containers/0/env", "value": [{"name": "DEBUG", "value": "1"}]}]`)
	s.ship([]string{shippedSecret, shippedRole, shippedCRD}, "image: a,", "image: 'registry.test/app:2',", "first-password", "second-password",
		"verbs: [get]", "verbs: [get, delete]", "description: old", "description: new", "maximum: 9", "maximum: 5", "legacy:", "modern:")
	_, stdout := s.run(0, "plan -o markdown"+input)
	s.wantGolden("plan-markdown", stdout)
	s.run(0, "plan --diff -o json"+input, `"fieldsRemoved"`, "openAPIV3Schema.properties.size.maximum")
	if _, text := s.run(0, "plan --diff"+input, "tightened v1 .size (maximum 9 → 5)", "1 description changed"); strings.Contains(text, "\n  spec.versions") {
		t.Errorf("the text has the whole diff:\n%s", text)
	}
	s.run(0, "plan -o markdown --strategy replace"+input, "**Deleted** (1)\n- `ConfigMap/NAME/spare`", "**Re-created** (")
	s.run(2, "apply -o markdown"+input, "for plan and for --dry-run")
}

func TestWhatOthersAddIsShown(t *testing.T) {
	s := newGuarded(t)
	s.ship([]string{shippedRole})
	s.run(0, "apply"+input)
	if _, stdout := s.run(0, "plan"+input); strings.Contains(stdout, "Added by others") {
		t.Fatal(stdout)
	}
	s.edit(guardServer, `[{"op": "add", "path": "/spec/template/spec/containers/-", "value": {"name": "spy", "image": "spy"}},
		{"op": "add", "path": "/spec/template/spec/hostPID", "value": true},
		{"op": "add", "path": "/spec/template/metadata/annotations", "value": {"kubectl.kubernetes.io/restartedAt": "now"}}]`)
	s.edit(shippedRole, `[{"op": "add", "path": "/rules/-", "value": {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}}]`)
	for line, code := range map[string]int{"plan" + input: 0, "status": 3} {
		_, stdout := s.run(code, line, "spec.template.spec.containers[spy]", "spec.template.spec.hostPID", "by kubectl-edit; stays",
			`"resources":["secrets"]`, "an apply removes it")
		if strings.Count(stdout, "by kubectl-edit") != 3 {
			t.Errorf("want three additions:\n%s", stdout)
		}
	}
}

func TestChangeOfAnIgnoredPathIsNone(t *testing.T) {
	s := newGuarded(t)
	workstation{t}.write("installer.yaml", `{apiVersion: staged-installer/v1, kind: Installation, releases: [{name: mine,
  sources: [{ref: release.yaml}], ignore: [{target: {kind: Deployment}, paths: [/spec/replicas]}]}]}`)
	s.run(0, "apply -c installer.yaml")
	for _, replicas := range []string{"replicas: 2,", "replicas: 3,", ""} {
		s.ship(nil, "replicas: 1,", replicas)
		s.run(0, "plan --exit-code -c installer.yaml", "nothing to do")
		s.run(0, "apply -c installer.yaml", "nothing to do")
	}
	s.ship(nil, "image: a,", "image: b,")
	s.run(3, "plan --exit-code -c installer.yaml", "containers[a].image\n")
}

func TestDryRunsShowAPlanAndStoreNothing(t *testing.T) {
	s := newGuarded(t)
	s.run(0, "apply"+input)
	s.ship(nil, "colour: blue", "colour: red")
	s.run(0, "apply"+input)
	reader := s.reader("reader", "*")
	s.wantSteps("rollback mine --dry-run"+reader, "update ConfigMap/NAME/settings")
	s.run(0, "rollback mine --dry-run --diff"+reader, `+ "blue"`)
	s.run(0, "uninstall mine --purge --dry-run -o markdown"+reader, "**Deleted** (4)")
	s.run(0, "uninstall nine --dry-run"+reader, "not-installed")
	s.deadlock()
	for _, line := range []string{"repair", "repair mine", "repair -f release.yaml"} {
		s.run(0, line+" --dry-run -o json", `"action": "exempt"`, `"object": "ConfigMap/NAME/settings"`)
	}
	s.wantCured(false)
}

func TestApplyGoesNoFurtherThanTheSavedPlan(t *testing.T) {
	s := newGuarded(t)
	upgrade := []string{"image: a,", "image: b,", "first-password", "second-password"}
	s.ship([]string{shippedSecret, shippedRole, spareConfig})
	s.run(0, "apply"+input)
	s.ship([]string{shippedSecret, shippedRole}, upgrade...)
	const save, held = "plan --out plan.json" + input, "apply --plan plan.json" + input
	for difference, change := range map[string]func(){
		"update Role/NAME/server (drifted: rules): the saved plan does not do this": func() {
			s.edit(shippedRole, `[{"op": "add", "path": "/rules/0/verbs/-", "value": "list"}]`)
		},
		"containers[a].image has been changed since": func() {
			s.edit(guardServer, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "hotfix"}]`)
		},
		"does not change spec.replicas": func() { s.edit(guardServer, `[{"op": "replace", "path": "/spec/replicas", "value": 2}]`) },
		"not those that were planned": func() {
			upgrade[3] = "third-password"
			s.ship([]string{shippedSecret, shippedRole}, upgrade...)
		},
		"it was made for the cluster": func() {
			text, _ := os.ReadFile("plan.json")
			workstation{t}.write("plan.json", "%s", strings.Replace(string(text), `"cluster": "`, `"cluster": "other-`, 1))
		},
	} {
		s.run(0, save)
		change()
		config, writes := s.RecordWrites(s.Config)
		if s.run(2, held+" --kubeconfig "+s.Kubeconfig(config), "plan-outdated", difference); len(writes()) > 0 {
			t.Errorf("%s: it wrote %v", difference, writes())
		}
	}
	s.run(0, save)
	if text, _ := os.ReadFile("plan.json"); strings.Contains(string(text), "-password") || strings.Contains(string(text), "LXBhc3N3b3Jk") {
		t.Errorf("the file has a Secret's value:\n%s", text)
	}
	s.edit(neededConfig, `[{"op": "add", "path": "/data/kept", "value": "by hand"}]`)
	s.run(0, held, "revision 2")
	s.run(0, held, "nothing to do")
	s.run(2, "apply --plan release.yaml"+input, "is not a whole plan")
	s.run(2, "apply --plan="+input, "--plan")
}

func TestSummaryNeedsNoRightToSecrets(t *testing.T) {
	s := newGuarded(t)
	summary := s.Object(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: staged-installer.mine}}`)
	want := func(data string) {
		t.Helper()
		if got, _ := json.Marshal(s.Live(summary).Object["data"]); string(got) != data {
			t.Errorf("got %s, want %s", got, data)
		}
	}
	s.run(0, "apply"+input)
	s.Check(s.Client.Delete(t.Context(), summary))
	for _, wanted := range []int{1, 0} {
		config, writes := s.RecordWrites(s.Config)
		if s.run(0, "apply"+input+" --kubeconfig "+s.Kubeconfig(config)); len(writes()) != wanted {
			t.Errorf("got %v, want %d writes", writes(), wanted)
		}
	}
	want(`{"namespace":"default","outcome":"succeeded","release":"mine","revision":"1","source":"release.yaml"}`)
	s.ship(nil, "replicas: 1", "replicas: -1")
	s.run(1, "apply --skip-check invalid-object"+input)
	want(`{"namespace":"default","outcome":"failed","release":"mine","revision":"1","source":"release.yaml"}`)
	s.ship(nil)
	s.run(0, "apply"+input)

	s.Check(s.Client.Delete(t.Context(), summary))
	s.run(0, "apply"+input+s.reader("old-role", "*"), "summary ConfigMap is skipped")
	s.run(0, "apply"+input)
	if s.run(0, "uninstall mine"); s.Live(summary) != nil {
		t.Error("the summary is left")
	}
}
