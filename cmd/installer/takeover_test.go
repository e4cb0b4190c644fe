package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
)

// installBy writes objects as a tool does that creates them, or with applies one that applies server-side.
func (s *guarded) installBy(manager string, applies bool, documents ...string) {
	for _, document := range documents {
		if o := s.Object(document); applies {
			s.Check(s.Client.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner(manager)))
		} else {
			s.Check(s.Client.Create(s.Context(), o, client.FieldOwner(manager)))
		}
	}
}

func (s *guarded) writeRelease(documents ...string) {
	workstation{s.TB}.write("release.yaml", "%s", strings.ReplaceAll(strings.Join(documents, "\n---\n"), "NAME", s.Name))
}

// applyWithAdvice pastes the config that a refusal prints, which must then be accepted.
func (s *guarded) applyWithAdvice(flags string, texts ...string) {
	s.Helper()
	s.refusesTo("apply -f release.yaml --name app -n NAME"+flags, append(texts, "adoption-changes-settings")...)
	_, stdout := s.run(2, "plan -o json -f release.yaml --name app -n NAME"+flags)
	var plans struct {
		Releases []struct{ Findings check.Findings }
	}
	s.Check(json.Unmarshal([]byte(stdout), &plans))
	_, advice, _ := strings.Cut(plans.Releases[0].Findings[0].Fix, "\n")
	workstation{s.TB}.configure("ref: ../release.yaml")
	workstation{s.TB}.write("kept.yaml", "releases:\n- name: a\n  %s", strings.ReplaceAll(advice, "\n", "\n  "))
	s.run(0, "apply -c c/installer.yaml -c kept.yaml -n NAME"+flags)
}

func TestTakeOverChangesNothingThatRuns(t *testing.T) {
	plain := deploymentOf("a", "args: [a], env: [{name: A, value: a}, {name: Z, value: z}], ports: [{containerPort: 1}], volumeMounts: [], stdin: false")
	const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: NAME, name: app},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}, subjects: [{kind: User, name: a}]}`
	for want, change := range map[string][2]string{
		"":                {"", ""},
		"spec.replicas":   {"spec: {selector", "spec: {replicas: 2, selector"},
		"args":            {"args: [a]", "args: [a, -threads=8]"},
		"env[A].value":    {"value: a", "value: production"},
		"env[B]":          {"value: a}", "value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}"},
		"env":             {"env: [{name: A, value: a}, {name: Z, value: z}], ", ""},
		"[a].env":         {"{name: A, value: a}, {name: Z, value: z}", "{name: Z, value: z}, {name: A, value: a}"},
		"ports":           {"{containerPort: 1}", "{containerPort: 1}, {containerPort: 2}"},
		"resources":       {"args:", "resources: {limits: {memory: 1Gi}}, args:"},
		"imagePullPolicy": {"args:", "imagePullPolicy: Never, args:"},
		"securityContext": {"args:", "securityContext: {runAsUser: 0}, args:"},
		"tolerations":     {"containers:", "tolerations: [{key: a, operator: Exists}], containers:"},
		"containers[b]":   {"containers: [", "containers: [{name: b, image: b, readinessProbe: {tcpSocket: {port: 1}}}, "},
		"images:":         {"image: a", "image: mirror.test/a"},
		"subjects":        {"{kind: User, name: a}", "{kind: User, name: a}, {kind: Group, name: b}"},
	} {
		for manager, applies := range map[string]bool{"manifestival": false, "pulumi-kubernetes": true} {
			t.Run(want+" "+manager, func(t *testing.T) {
				s := newPlain(t)
				s.RunControllers(s.Name)
				shipped := strings.Replace(plain, "image: a", "image: origin.test/a", 1)
				installed := strings.Replace(strings.Replace(plain, change[0], change[1], 1), "image: a", "image: origin.test/a", 1)
				s.installBy(manager, applies, installed, strings.Replace(binding, change[0], change[1], 1))
				running := func() string {
					return s.valueAt(plain, "/spec/template") + s.valueAt(plain, "/spec/replicas") + s.valueAt(binding, "/subjects")
				}
				before := running()
				if s.writeRelease(shipped, binding); want == "" {
					s.run(0, "apply -f release.yaml --name app -n NAME")
				} else {
					s.applyWithAdvice(" --adopt", want)
				}
				if after := running(); after != before || slices.Contains(object.Owners(s.Live(s.Object(plain)), nil), manager) {
					t.Errorf("it was\n%s\nand is\n%s\nwith the managers %v", before, after, object.Owners(s.Live(s.Object(plain)), nil))
				}
			})
		}
	}
}

func TestTakeOverKeepsTheSettingsOfAnyKind(t *testing.T) {
	const service = `{apiVersion: v1, kind: Service, metadata: {namespace: NAME, name: a}, spec: {ports: [{port: 1}]}}`
	const policy = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: NAME, name: a}, spec: {podSelector: {}}}`
	two := strings.Replace(deploymentOf("a", ""), "containers: [", "containers: [{name: b, image: origin.test/b, readinessProbe: {tcpSocket: {port: 1}}}, ", 1)
	two = strings.Replace(two, "image: a", "image: origin.test/a", 1)
	for want, change := range map[string][3]string{
		"sessionAffinity":     {service, "spec: {", "spec: {sessionAffinity: ClientIP, "},
		"annotations":         {service, "name: a}", "name: a, annotations: {cloud.test/internal: 'true'}}"},
		"labels":              {configMap("a", "data: {a: b}"), "name: a}", "name: a, labels: {dashboard: '1'}}"},
		"ingress":             {policy, "podSelector: {}", "podSelector: {}, ingress: [{}]"},
		"containers[b].image": {two, "origin.test/b", "mirror.test/b"},
	} {
		t.Run(want, func(t *testing.T) {
			s := newPlain(t)
			s.RunControllers(s.Name)
			shipped := change[0]
			s.installBy("kubectl-create", false, strings.Replace(shipped, change[1], change[2], 1))
			settings := func() string {
				live := s.Live(s.Object(shipped))
				return fmt.Sprint(live.Object["spec"], live.GetAnnotations(), live.GetLabels()["dashboard"])
			}
			before := settings()
			s.writeRelease(shipped)
			if s.applyWithAdvice("", want); settings() != before {
				t.Errorf("it was\n%s\nand is\n%s", before, settings())
			}
		})
	}
}

func TestTakeOverWeakensNoWebhook(t *testing.T) {
	s := newGuarded(t)
	s.installBy("kubectl-create", false, s.documents...)
	s.writeRelease(append(s.documents[:3:3], strings.Replace(s.documents[3], "sideEffects: None", "sideEffects: None\n  failurePolicy: Ignore", 1))...)
	s.refusesTo("apply -f release.yaml --name app", "adoption-changes-settings", `failurePolicy", value: "Fail"`)
}

func TestAdviceShowsNoPassword(t *testing.T) {
	s := newPlain(t)
	s.installBy("kubectl-create", false, deploymentOf("a", "args: [--token=hunter22, --db-password, hunter22], env: [{name: DB_PASSWORD, value: hunter22}, {name: SECRET_KEY, value: hunter22}, {name: URL, value: 'db://a:hunter22@db'}]"))
	s.writeRelease(deploymentOf("a", ""))
	if stderr, stdout := s.run(2, "plan -f release.yaml --name app", "DB_PASSWORD", "--db-password", "Replace each ***"); strings.Contains(stderr+stdout, "hunter22") {
		t.Error(stderr, stdout)
	}
}

const argoApplication = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: NAME, name: NAME},
	spec: {destination: {namespace: NAME}, source: {path: chart, helm: {releaseName: app, valuesObject: {size: 2}, parameters: [{name: password, value: hunter22}]}}}}`

func TestArgoHoldsExactlyWhileItsApplicationExists(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	sized := strings.Replace(deploymentOf("a", ""), "spec: {selector", "spec: {replicas: SIZE, selector", 1)
	s.writeChart(strings.NewReplacer("NAME", s.Name, "SIZE", "{{ .Values.size | default 1 }}").Replace(sized))
	s.installBy("argocd-controller", true, strings.NewReplacer("SIZE", "2", "name: app}", "name: app, annotations: {argocd.argoproj.io/tracking-id: 'NAME:a'}}").Replace(sized))
	s.createCustom("applications", argoApplication)
	if stderr, stdout := s.run(2, applyChart, "values that were given to Argo CD", "size: 2"); strings.Contains(stderr+stdout, "hunter22") {
		t.Error(stderr, stdout)
	}
	const whole = applyChart + " --set size=3,password=other"
	s.run(0, whole, "still-managed")
	s.run(0, whole, "nothing to do", "still-managed")
	s.Check(s.Client.Delete(t.Context(), s.Object(argoApplication)))
	if stderr, stdout := s.run(0, whole, "nothing to do"); strings.Contains(stderr+stdout, "still-managed") {
		t.Error(stderr, stdout)
	}
}

// helmRecord returns a record whose chart has one template, as Helm's driver for ConfigMaps stores it.
func (s *guarded) helmRecord(name, template, manifest string, chart, values map[string]any) string {
	manifest = strings.ReplaceAll(manifest, "NAME", s.Name)
	chart["metadata"] = map[string]string{"apiVersion": "v2", "name": "app", "version": "1.0.0"}
	chart["templates"] = []map[string]any{{"name": "templates/all.yaml", "data": []byte(template)}}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	s.Check(json.NewEncoder(writer).Encode(map[string]any{
		"chart": chart, "config": values, "namespace": s.Name, "version": 1, "info": map[string]string{"status": "deployed"}, "manifest": manifest,
	}))
	s.Check(writer.Close())
	record := s.Object(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: helm.` + name + `, labels: {owner: helm, name: ` + name + `, version: "1"}}}`)
	object.Set(record.Object, base64.StdEncoding.EncodeToString(packed.Bytes()), "data", "release")
	s.Check(s.Client.Create(s.Context(), record))
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		o := s.Object(document)
		o.SetAnnotations(map[string]string{"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": s.Name})
		s.Check(s.Client.Create(s.Context(), o, client.FieldOwner("helm")))
	}
	return configMap("helm."+name, "data: {}")
}

func TestTakeOverKeepsTheTextOfHelm3(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	withEnv := func(env string) string { return strings.ReplaceAll(deploymentOf("a", env), "NAME", s.Name) }
	template := withEnv(`args: [{{ toJson .Values.agent | quote }}], env: [{{ range $k, $v := .Values.agent }}{name: {{ $k }}, value: "{{ $v }}"}, {{ end }}]`)
	s.writeChart(template)
	workstation{t}.write("chart/values.yaml", "agent: {proxy: null, size: 1}")
	record := s.helmRecord("app", template, withEnv(`args: ['{"proxy":null,"size":1}'], env: [{name: proxy, value: ""}, {name: size, value: "1"}]`),
		map[string]any{"values": map[string]any{"agent": map[string]any{"proxy": nil, "size": 1}}}, nil)
	before := s.valueAt(withEnv(""), "/spec/template")
	s.run(0, applyChart+" --adopt", "Helm has rendered another text")
	s.run(0, applyChart+" --set unrelated=1")
	if after := s.valueAt(withEnv(""), "/spec/template"); after != before || s.valueAt(record, "/metadata/labels/owner") == "helm" {
		t.Errorf("it was\n%s\nand is\n%s\nand the record's owner is %s", before, after, s.valueAt(record, "/metadata/labels/owner"))
	}
	if s.run(0, applyChart+" --set agent.size=2"); strings.Contains(s.valueAt(withEnv(""), "/spec/template"), "proxy") {
		t.Error("Helm's text has outlived a change of the field")
	}
}

func TestPostRenderersWorkStopsATakeOver(t *testing.T) {
	s := newPlain(t)
	template := strings.ReplaceAll(deploymentOf("a", ""), "NAME", s.Name)
	s.writeChart(template)
	s.helmRecord("app", template, strings.Replace(template, "containers:", "nodeSelector: {pool: a}, containers:", 1), map[string]any{}, nil)
	s.refusesTo(applyChart+" --adopt", "adoption-changes-settings", "nodeSelector")
	s.refusesTo("apply -f chart --name other -n NAME", "helm-record-unread", "--release-name app")
}

func TestStoppedOperatorHandsOverInOneCommand(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	s.newNamespace("-side")
	const engine = `{apiVersion: NAME.test/v1, kind: Engine, metadata: {namespace: NAME, name: one}}`
	s.createCustom("engines", engine)
	owned := strings.NewReplacer("metadata: {namespace: NAME,",
		"metadata: {namespace: NAME, ownerReferences: [{apiVersion: NAME.test/v1, kind: Engine, name: one, uid: "+s.valueAt(engine, "/metadata/uid")+"}],")
	s.installBy("operator", false, owned.Replace(deploymentOf("a", "args: [-threads=8]")), owned.Replace(configMap("fetcher", "data: {allowed: shared}")))
	s.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: NAME, name: operator}, rules: [{apiGroups: [NAME.test], resources: ["*"], verbs: ["*"]}]}`)
	s.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: NAME, name: operator},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator}, subjects: [{kind: ServiceAccount, name: operator}]}`)
	pod := s.Create(`{apiVersion: v1, kind: Pod, metadata: {namespace: NAME, name: operator-1-a, labels: {pod-template-hash: "1"},
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: operator-1, uid: a, controller: true}]}, spec: {serviceAccountName: operator, containers: [{name: a, image: a}]}}`)
	moved := strings.Replace(configMap("fetcher", `data: {allowed: ""}`), "NAME", "NAME-side", 1)
	s.writeRelease(deploymentOf("a", ""), moved)

	const apply = "apply -f release.yaml --name app --skip-check adoption-changes-settings"
	s.refusesTo(apply+" --adopt", "owned-elsewhere", "kubectl scale --replicas=0 -n NAME Deployment.apps operator")
	s.Check(s.Client.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	s.refusesTo(apply, "owned-elsewhere", "add --adopt")
	s.applyWithAdvice(" --adopt", "takes the place of ConfigMap/NAME/fetcher", "left-behind", "kubectl delete -n NAME ConfigMap fetcher", "--cascade=orphan")
	got := s.valueAt(deploymentOf("a", ""), "/metadata/ownerReferences") + s.valueAt(deploymentOf("a", ""), "/spec/template/spec/containers/0/args") + s.valueAt(moved, "/data/allowed")
	if got != "<nil>[-threads=8]shared" {
		t.Error(got)
	}
}
