package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/internal/object"
)

// newPlain is newGuarded for a release that has only the documents that a test ships, in the test's namespace.
func newPlain(t *testing.T) *guarded {
	testdata, _ := filepath.Abs("testdata")
	s := &guarded{Env: apiserver.New(t), testdata: testdata}
	newWorkstation(t)
	t.Setenv("KUBECONFIG", s.Kubeconfig(s.Config))
	t.Setenv("INSTALLER_STATE_NAMESPACE", s.Name)
	t.Setenv("INSTALLER_TIMEOUT", "1m")
	return s
}

const applyHere = "apply -n NAME" + input

func configMap(name, fields string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: ` + name + `}, ` + fields + `}`
}

func deploymentOf(label, pod string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: NAME, name: app}, spec: {selector: {matchLabels: {app: ` + label + `}},
  template: {metadata: {labels: {app: ` + label + `}}, spec: {containers: [{name: a, image: a, readinessProbe: {tcpSocket: {port: 1}}, ` + pod + `}]}}}}`
}

func jobWith(name, annotations string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {namespace: NAME, name: ` + name + `, annotations: {` + annotations + `}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`
}

// refuses wants both plan and apply to exit 2 with the texts, and to write nothing.
func (s *guarded) refuses(texts ...string) {
	s.Helper()
	s.refusesTo("plan -n NAME"+input, texts...)
	s.refusesTo(applyHere, texts...)
}

func (s *guarded) refusesTo(line string, texts ...string) {
	s.Helper()
	config, writes := s.RecordWrites(s.Config)
	if s.run(2, line+" --kubeconfig "+s.Kubeconfig(config), texts...); len(writes()) > 0 {
		s.Errorf("installer %s has written %v", line, writes())
	}
}

func (s *guarded) wantLive(want bool, documents ...string) {
	s.Helper()
	for _, document := range documents {
		if o := s.Object(document); (s.Live(o) != nil) != want {
			s.Errorf("whether %s exists: want %t", object.RefOf(o), want)
		}
	}
}

func ownedBy(owner *unstructured.Unstructured) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]", owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}

func TestFirstApplyDoesNotRecreateTheOwnerOfAClaim(t *testing.T) {
	s := newPlain(t)
	old := s.Create(deploymentOf("old", ""))
	s.Create(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: NAME, name: data, ` + ownedBy(old) + `},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	s.ship([]string{deploymentOf("new", "")})
	s.refuses("spec.selector cannot be changed in place", "would delete PersistentVolumeClaim/NAME/data")
}

func TestApplyRefusesWhatItsDryRunRefuses(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	broken := []string{configMap("a", "data: {a: new}"), deploymentOf("a", "ports: [{containerPort: 70000}]")}
	s.ship(broken)
	s.refuses("invalid-object Deployment/NAME/app")
	s.ship([]string{configMap("a", "data: {a: old}"), deploymentOf("a", "")})
	s.run(0, applyHere)
	s.ship(broken)
	s.refuses("invalid-object Deployment/NAME/app")
}

func TestServiceIsRecreatedOnlyForAnImmutableFieldAndWithoutALoss(t *testing.T) {
	service := func(metadata, spec string) []string {
		return []string{`{apiVersion: v1, kind: Service, metadata: {name: web, ` + metadata + `}, spec: {ports: [{port: 80}], ` + spec + `}}`}
	}
	s := newPlain(t)
	const keep = "annotations: {helm.sh/resource-policy: keep}"
	s.ship(service(keep, ""))
	s.run(0, applyHere)
	s.ship(service(keep, "clusterIP: None"))
	s.refuses("it is marked helm.sh/resource-policy: keep")

	policy := s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodPatch || !strings.HasSuffix(r.URL.Path, "/services/web") {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Invalid", "code": 422,
			"message": "the owner is immutable", "details": {"causes": [{"message": "the owner is immutable"}]}}`)
	})
	s.ship(service("", ""))
	s.run(0, applyHere)
	s.ship(service("labels: {owner: b}", ""))
	s.run(2, applyHere+" --kubeconfig "+s.Kubeconfig(policy), "the owner is immutable")
	s.ship(service("", "clusterIP: None"))
	s.run(0, applyHere, "recreate")
}

func TestPruneLeavesWhatRemainsNeededOrOwnsAUsersObject(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	workload := deploymentOf("a", "envFrom: [{configMapRef: {name: mounted}}]")
	s.ship([]string{workload, configMap("mounted", ""), configMap("owner", ""), configMap("spare", "")})
	s.run(0, applyHere)
	mine := s.Object(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: mine, ` + ownedBy(s.Live(s.Object(configMap("owner", "")))) + `}}`)
	s.Check(s.Client.Create(t.Context(), mine, client.FieldOwner("kubectl-create")))
	s.ship([]string{workload})
	s.run(0, applyHere, "Deployment/NAME/app needs it", "deleting it would delete Secret/NAME/mine")
	s.wantLive(true, configMap("mounted", ""), configMap("owner", ""))
	s.wantLive(false, configMap("spare", ""))
}

func TestNothingIsDeletedWhileItsUsersCannotBeRead(t *testing.T) {
	s := newPlain(t)
	s.ship([]string{configMap("a", ""), configMap("spare", "")})
	s.run(0, applyHere)
	groups := []string{"", "admissionregistration.k8s.io", "apiregistration.k8s.io", "coordination.k8s.io", "batch"}
	blind := " --kubeconfig " + s.Kubeconfig(s.User("blind", rbacv1.PolicyRule{APIGroups: groups, Resources: []string{"*"}, Verbs: []string{"*"}}))
	s.ship([]string{configMap("a", "")})
	s.run(0, applyHere+blind, "not-checked ConfigMap/NAME/spare", "listing deployments.apps")
	s.run(2, "uninstall mine"+blind, "would-lose-data")
	s.wantLive(true, configMap("a", ""), configMap("spare", ""))
	s.run(0, applyHere)
	s.wantLive(false, configMap("spare", ""))
}

func TestEditWhileAHookRunsIsKept(t *testing.T) {
	const hook = "helm.sh/hook: pre-upgrade"
	for name, next := range map[string]string{
		"updated": configMap("a", "data: {key: new}"), "re-created": configMap("a", "immutable: true, data: {key: new}"), "pruned": configMap("b", ""),
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			edited := s.Object(configMap("a", ""))
			s.OnJob = func(ctx context.Context, _ *batchv1.Job) error {
				return s.Client.Patch(ctx, edited, client.RawPatch(types.MergePatchType, []byte(`{"data": {"key": "mine"}}`)), client.FieldOwner("kubectl-edit"))
			}
			s.RunControllers(s.Name)
			s.ship([]string{configMap("a", "data: {key: old}")})
			s.run(0, applyHere)
			s.ship([]string{next, jobWith("migrate", hook)})
			s.run(0, applyHere, "planning again: ConfigMap/NAME/a was edited")
			if got := object.String(s.Live(s.Object(configMap("a", ""))).Object, "data", "key"); got != "mine" {
				t.Errorf("the key is %q", got)
			}
		})
	}
}

func TestWhatComesToDependOnAnObjectWhileAHookRunsKeepsIt(t *testing.T) {
	s := newPlain(t)
	owner, mounted, unused := configMap("owner", ""), configMap("mounted", ""), configMap("unused", "")
	s.ship([]string{owner, mounted, unused})
	s.run(0, applyHere)
	dependent := s.Object(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: mine, ` + ownedBy(s.Live(s.Object(owner))) + `}}`)
	user := s.Object(deploymentOf("a", "envFrom: [{configMapRef: {name: mounted}}]"))
	s.OnJob = func(ctx context.Context, _ *batchv1.Job) error {
		return errors.Join(s.Client.Create(ctx, dependent), s.Client.Create(ctx, user))
	}
	s.RunControllers(s.Name)
	s.ship([]string{configMap("new", ""), jobWith("migrate", "helm.sh/hook: pre-upgrade")})
	s.run(0, applyHere+" --allow-mass-prune", "may no longer be deleted")
	s.wantLive(true, owner, mounted)
	s.wantLive(false, unused)
}

// before returns the flag for a connection on which something happens just before the first write that matches.
func (s *guarded) before(request string, happen func()) string {
	var once sync.Once
	return " --kubeconfig " + s.Kubeconfig(s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if apiserver.IsWrite(r) && regexp.MustCompile(request).MatchString(r.Method+" "+r.URL.Path) {
			once.Do(happen)
		}
		next.ServeHTTP(w, r)
	}))
}

func TestEditJustBeforeTheWriteIsKept(t *testing.T) {
	s := newPlain(t)
	want := func(value string) {
		t.Helper()
		if got := object.String(s.Live(s.Object(configMap("a", ""))).Object, "data", "key"); got != value {
			t.Errorf("the key is %q, want %q", got, value)
		}
	}
	s.ship([]string{configMap("a", "data: {key: old, other: old}")})
	s.run(0, applyHere+s.before("PATCH .*/configmaps/a", func() { s.Create(configMap("a", "data: {key: first}")) }), "planning again")
	want("first")
	s.Check(s.Client.Delete(t.Context(), s.Object(configMap("a", ""))))
	s.run(0, applyHere)
	s.ship([]string{configMap("a", "data: {key: new, other: new}")})
	edit := func() { s.edit(configMap("a", ""), `[{"op": "replace", "path": "/data/key", "value": "second"}]`) }
	s.run(0, applyHere+s.before("PATCH .*/configmaps/a", edit), "planning again")
	want("second")
}

func TestMarkThatArrivesDuringTheRunHolds(t *testing.T) {
	s := newPlain(t)
	account := `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: NAME, name: spare}}`
	s.ship([]string{configMap("a", ""), account})
	s.run(0, applyHere)
	s.ship([]string{configMap("a", "data: {a: b}")})
	mark := func() {
		s.edit(account, `[{"op": "add", "path": "/metadata/annotations", "value": {"helm.sh/resource-policy": "keep"}}]`)
	}
	s.run(0, applyHere+s.before("PATCH .*/configmaps/a", mark), "was marked")
	s.wantLive(true, account)
}

func TestArgoCDsLaterHooksNeverRunAtAnInstall(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	wipe, alarm := jobWith("wipe", "argocd.argoproj.io/hook: PostDelete"), jobWith("alarm", "argocd.argoproj.io/hook: SyncFail")
	both := jobWith("both", "argocd.argoproj.io/hook: 'PreDelete,SyncFail', helm.sh/hook: post-install, argocd.argoproj.io/hook-delete-policy: HookSucceeded")
	migrate := jobWith("migrate", "argocd.argoproj.io/hook: 'PreSync,SyncFail'")
	s.ship([]string{configMap("a", ""), wipe, alarm, both, migrate})
	s.run(0, applyHere)
	s.wantLive(false, wipe, alarm, both)
	s.wantLive(true, migrate)
	s.run(0, "uninstall mine", "Job/NAME/wipe", "Job/NAME/both")
	s.wantLive(false, alarm, both)
}

func TestSecondHostPortIsNotDropped(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	s.ship([]string{deploymentOf("a", "ports: [{containerPort: 8, hostPort: 80}, {containerPort: 8, hostPort: 8080}]")})
	s.refuses("error duplicate-entry", "hostPort 80")
	s.run(2, "render -f release.yaml", "duplicate-entry")
	s.run(0, applyHere+" --skip-check duplicate-entry")
}

func TestUninstallIsRefusedWhileAnothersWebhookCalls(t *testing.T) {
	s := newGuarded(t)
	s.installAsOurs()
	theirs := strings.Replace(s.documents[3], "metadata: {name: "+s.Name, "metadata: {name: "+s.Name+"-b", 1)
	workstation{t}.write("theirs.yaml", "%s", theirs)
	s.run(0, "apply -f theirs.yaml --name theirs")
	for _, flags := range []string{"", " --dry-run", " --purge --yes"} {
		s.refusesTo("uninstall mine"+flags, "would-lose-data Service/NAME/server", "first uninstall release theirs")
	}
	s.run(0, "uninstall theirs")
	s.run(0, "uninstall mine")
}

func TestUninstallSaysFirstThatNamespacesWillHang(t *testing.T) {
	s := newPlain(t)
	s.RunControllers(s.Name)
	s.RunServers(s.Name)
	const version = "served: true, schema: {openAPIV3Schema: {type: object}}"
	certificate, key, err := apiserver.SelfSigned(client.ObjectKey{Namespace: s.Name, Name: "server"})
	s.Check(err)
	encode := base64.StdEncoding.EncodeToString
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.NAME.test},
  spec: {group: NAME.test, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, storage: true, ` + version + `}, {name: v2, storage: false, ` + version + `}],
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: ` + encode(certificate) + `, service: {namespace: NAME, name: server}}}}}}`
	t.Cleanup(func() {
		// The API server would go on trying to read the kind, and hold up other tests' searches.
		_ = s.Client.Patch(context.Background(), s.Object(crd), client.RawPatch(types.MergePatchType, []byte(`{"spec": {"conversion": {"strategy": "None", "webhook": null}}}`)))
	})
	s.ship([]string{
		crd, strings.Replace(deploymentOf("server", ""), "spec: {containers", "spec: {volumes: [{name: a, secret: {secretName: tls}}], containers", 1),
		`{apiVersion: v1, kind: Secret, metadata: {name: tls}, data: {tls.crt: ` + encode(certificate) + `, tls.key: ` + encode(key) + `}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: server}, spec: {selector: {app: server}, ports: [{port: 443}]}}`,
	})
	s.run(0, applyHere)
	if _, plan := s.run(0, "uninstall mine --dry-run"); strings.Contains(plan, "conversion-left") {
		t.Errorf("a warning for a kind without objects:\n%s", plan)
	}
	s.Create(`{apiVersion: NAME.test/v1, kind: Thing, metadata: {namespace: NAME, name: one}}`)
	progress, _ := s.run(0, "uninstall mine", "conversion-left", "kubectl delete things.NAME.test --all")
	if warned, deleted := strings.Index(progress, "will hang: "+s.Name), strings.Index(progress, "Deployment/"); warned < 0 || warned > deleted {
		t.Errorf("the warning does not come before the first delete:\n%s", progress)
	}
}

func TestUninstallSucceedsOnlyIfNothingHasComeBack(t *testing.T) {
	s := newPlain(t)
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAME}`
	s.ship([]string{configMap("a", ""), role + `, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: NAME}}]}}`})
	for manager, code := range map[string]int{"clusterrole-aggregation-controller": 0, "someone": 1} {
		s.run(0, applyHere)
		makeAgain := func() {
			s.Check(s.Client.Create(t.Context(), s.Object(role+`, rules: [{nonResourceURLs: [/a], verbs: [get]}]}`), client.FieldOwner(manager)))
		}
		s.run(code, "uninstall mine"+s.before("DELETE .*/configmaps/a", makeAgain), "made it again")
		s.wantLive(code != 0, role+"}")
		s.Check(client.IgnoreNotFound(s.Client.Delete(t.Context(), s.Object(role+"}"))))
	}
}
