package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
)

func TestMain(m *testing.M) {
	if os.Getenv(asInstaller) != "" {
		main()
	}
	os.Exit(apiserver.Main(m))
}

// guarded is a cluster with one release, whose server needs a ConfigMap that its webhook guards.
// Its tests run in turn, since a repair looks at the whole cluster.
type guarded struct {
	*apiserver.Env
	server    *apiserver.Webhook
	documents []string
	testdata  string

	stopControllers func()
}

const (
	neededConfig = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAME, name: settings}, data: {colour: blue}}`
	guardServer  = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: NAME, name: server, labels: {app.kubernetes.io/name: guard,
  app.kubernetes.io/version: 1.2.3}}, spec: {replicas: 1, selector: {matchLabels: {app: server}}, template: {metadata: {labels: {app: server}},
  spec: {containers: [{name: a, image: a, readinessProbe: {tcpSocket: {port: 1}}, envFrom: [{configMapRef: {name: settings}}]}]}}}}`
)

// newGuarded takes pairs of texts to replace in the release.
func newGuarded(t *testing.T, replacements ...string) *guarded {
	testdata, _ := filepath.Abs("testdata")
	s := &guarded{Env: apiserver.New(t), testdata: testdata}
	s.server = s.Webhook(s.Name, "server")
	for _, document := range []string{neededConfig, guardServer, s.server.Service(), s.server.Guard()} {
		s.documents = append(s.documents, strings.ReplaceAll(strings.NewReplacer(replacements...).Replace(document), "NAME", s.Name))
	}
	newWorkstation(t).write("release.yaml", "%s", strings.Join(s.documents, "\n---\n"))
	t.Setenv("KUBECONFIG", s.Kubeconfig(s.Config))
	t.Setenv("INSTALLER_STATE_NAMESPACE", s.Name)
	t.Setenv("INSTALLER_TIMEOUT", "1m")
	s.stopControllers = s.RunControllers(s.Name)
	t.Cleanup(func() { _ = s.Client.Delete(context.Background(), s.Object(s.documents[3])) })
	return s
}

// install creates the objects as another tool would.
func (s *guarded) install(annotations map[string]string) {
	for _, document := range s.documents {
		o := s.Object(document)
		o.SetAnnotations(annotations)
		s.Check(s.Client.Create(s.Context(), o, client.FieldOwner("kubectl-client-side-apply")))
	}
}

func (s *guarded) installAsOurs() { s.run(0, "apply -f release.yaml --name mine") }

func (s *guarded) installAsHelm() {
	s.install(map[string]string{"meta.helm.sh/release-name": "theirs", "meta.helm.sh/release-namespace": s.Name})
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	s.Check(json.NewEncoder(writer).Encode(map[string]any{
		"chart":     map[string]any{"metadata": map[string]string{"name": "guard", "version": "1.2.3"}},
		"namespace": s.Name, "version": 1, "info": map[string]string{"status": "deployed"}, "manifest": strings.Join(s.documents, "\n---\n"),
	}))
	s.Check(writer.Close())
	s.Create(fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {release: %q},
		metadata: {namespace: NAME, name: helm, labels: {owner: helm, name: theirs, version: "1"}}}`, base64.StdEncoding.EncodeToString(packed.Bytes())))
}

// deadlock takes the ConfigMap and the pods away. The server answers again once it has both.
func (s *guarded) deadlock() {
	s.Eventually("the ConfigMap is deleted", func() bool { return s.Client.Delete(s.Context(), s.Object(neededConfig)) == nil })
	s.Check(s.Client.Patch(s.Context(), s.Object(guardServer), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":0}}`))))
	s.server.Down()
	s.Eventually("the ConfigMap cannot be made", func() bool {
		endpoints := s.Object(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: server}}`)
		deployment, err := s.Typed.AppsV1().Deployments(s.Name).Get(s.Context(), "server", metav1.GetOptions{})
		scaledDown := err == nil && deployment.Status.ObservedGeneration == deployment.Generation
		return scaledDown && s.Live(endpoints) == nil && s.Client.Create(s.Context(), s.Object(neededConfig), client.DryRunAll) != nil
	})
	go func() {
		_ = wait.PollUntilContextCancel(s.Context(), 20*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			deployment, err := s.Typed.AppsV1().Deployments(s.Name).Get(ctx, "server", metav1.GetOptions{})
			scaled := err == nil && *deployment.Spec.Replicas > 0
			if scaled {
				s.server.Allow()
			}
			return scaled, err
		})
	}()
}

// breakImage leaves the server with one pod, whose image cannot be pulled.
func (s *guarded) breakImage() {
	s.stopControllers()
	endpoints := s.Object(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: server}}`)
	s.Check(client.IgnoreNotFound(s.Client.Delete(s.Context(), endpoints)))
	s.Create(`{apiVersion: v1, kind: Pod, metadata: {namespace: NAME, name: server-1-a, labels: {app: server, pod-template-hash: "1"},
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: server-1, uid: a, controller: true}]}, spec: {containers: [{name: a, image: a}]},
		status: {phase: Pending, containerStatuses: [{name: a, image: "a:typo", imageID: "", ready: false, restartCount: 0,
		state: {waiting: {reason: ImagePullBackOff}}}]}}`)
}

// run returns stderr and stdout, which must hold the texts.
func (s *guarded) run(code int, line string, texts ...string) (stderr, stdout string) {
	s.Helper()
	var results, progress strings.Builder
	got := newApp(strings.NewReader(""), &results, &progress).execute(s.Context(), strings.Fields(strings.ReplaceAll(line, "NAME", s.Name)))
	output := progress.String() + results.String()
	for _, text := range append(texts, "") {
		if got != code || !strings.Contains(output, strings.ReplaceAll(text, "NAME", s.Name)) {
			s.Fatalf("installer %s: want exit code %d and %q, got %d and\n%s", line, code, text, got, output)
		}
	}
	return progress.String(), results.String()
}

func (s *guarded) wantCured(cured bool) {
	s.Helper()
	if exists := s.Live(s.Object(neededConfig)) != nil; exists != cured {
		s.Fatalf("the ConfigMap exists: %t", exists)
	}
}

func TestRepairFindsItsOwnRevision(t *testing.T) {
	s := newGuarded(t)
	s.run(0, "apply -f release.yaml --name mine")
	s.run(0, "repair", "no webhook is down")
	s.run(2, "repair NAME.guard.test", "with --webhook")
	s.run(2, "repair --webhook NAME.gaurd.test", `the nearest name is "NAME.guard.test"`)
	s.deadlock()
	s.run(2, "repair", "the stored revision of release mine", "ConfigMap/NAME/settings", "add --yes")
	s.wantCured(false)
	s.run(0, `repair --yes --webhook "NAME.guard.test"`, "mine: repaired")
	s.wantCured(true)
}

func TestRepairFindsHelmsRecord(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	s.deadlock()
	shown, _ := s.run(2, "repair")
	s.wantGolden("repair", shown)
	if stderr, stdout := s.run(0, "repair --yes", "Helm's record of NAME/theirs", "theirs (guard 1.2.3): repaired"); strings.Contains(stderr+stdout, "repair-") {
		t.Errorf("it shows the name of its lock:\n%s%s", stderr, stdout)
	}
	if made := s.Live(s.Object(neededConfig)); made.GetAnnotations()["meta.helm.sh/release-name"] != "theirs" {
		t.Errorf("Helm would not know %v", made)
	}
}

func TestRepairFindsTheCatalogueEntryOfTheLiveVersion(t *testing.T) {
	s := newGuarded(t, "NAME.guard.test", "validation.webhook.triggers.tekton.dev",
		"{name: NAME}", "{name: NAME, labels: {app.kubernetes.io/version: 1.2.3}}")
	s.install(nil)
	s.deadlock()
	s.run(2, "repair --yes --mirror mirror", "tekton-triggers@v1.2.3", "with -f")
	const folder = "mirror/infra.tekton.dev/tekton-releases/triggers/previous/v1.2.3/"
	workstation{t}.write(folder+"release.yaml", "%s", strings.Join(s.documents, "\n---\n"))
	workstation{t}.write(folder+"interceptors.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: never-installed}}", s.Name)
	if stderr, _ := s.run(0, "repair --yes --mirror mirror", "Source: tekton-triggers@v1.2.3"); strings.Contains(stderr, "never-installed") {
		t.Error(stderr)
	}
	s.wantCured(true)

	// A webhook that a removal has left behind is no reason to install the release again.
	for _, document := range s.documents[:3] {
		s.Check(s.Client.Delete(t.Context(), s.Object(document)))
	}
	s.run(2, "repair --yes --mirror mirror", "kubectl delete ValidatingWebhookConfiguration", "-f tekton-triggers@v1.2.3")
	s.wantCured(false)
}

func TestRepairTakesAnErrorTextHoweverItIsQuoted(t *testing.T) {
	s := newGuarded(t)
	s.installAsOurs()
	crd := s.Object(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.quoted.test},
  spec: {group: quoted.test, scope: Cluster, names: {kind: A, plural: as},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}],
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: NAME, name: server},
  caBundle: ` + base64.StdEncoding.EncodeToString(s.server.CA) + `}}}}}`)
	s.Check(s.Client.Create(t.Context(), crd))
	t.Cleanup(func() {
		s.Eventually("the CRD is gone", func() bool { return apierrors.IsNotFound(s.Client.Delete(context.Background(), crd)) })
	})
	for _, text := range []string{
		`Internal error occurred: failed calling webhook "NAME.guard.test": failed to call webhook`,
		`{"error":"failed calling webhook \"NAME.guard.test\": no endpoints available for service \"server\""}`,
		`failed calling webhook NAME.guard.test: failed to call webhook`,
		`conversion webhook for quoted.test/v1, Kind=A failed: Post "https://server.NAME.svc:443/convert?timeout=30s": EOF`,
	} {
		t.Setenv("INSTALLER_WEBHOOK", strings.ReplaceAll(text, "NAME", s.Name))
		s.run(0, "repair", "that webhook is not down")
	}
}

func TestRepairThatIsRefusedDoesNotAsk(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	s.Check(s.Client.Patch(t.Context(), s.Object(guardServer),
		client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"app.kubernetes.io/version":"2.0.0"}}}`))))
	s.deadlock()
	if stderr, stdout := s.run(2, "repair", "version-mismatch"); strings.Contains(stderr, "--yes") || strings.Count(stderr+stdout, "version-mismatch") > 1 {
		t.Error(stderr, stdout)
	}
}

func TestRepairOfAnUnknownRelease(t *testing.T) {
	s := newGuarded(t)
	s.install(nil)
	s.deadlock()
	_, diagnosis := s.run(3, "doctor")
	s.wantGolden("doctor", diagnosis)
	s.run(3, "doctor -o json", `"server": "Service/NAME/server"`, `"code": "webhook-unreachable"`)
	s.run(2, "repair --yes", "ConfigMap/NAME/settings is missing", "guard 1.2.3 with -f")

	workstation{t}.write("other.yaml", "%s", strings.Replace(strings.Join(s.documents, "\n---\n"), "1.2.3", "1.3.0", 1))
	s.run(2, "repair -f other.yaml", "version-mismatch", "the cluster runs 1.2.3, and the source is 1.3.0")
	s.wantCured(false)
	s.run(0, "repair -f other.yaml --skip-check version-mismatch", "other.yaml: repaired")

	s.Check(s.Client.Delete(t.Context(), s.Object(s.documents[2])))
	stderr, _ := s.run(2, "repair --yes", "the Service is gone", "kubectl delete ValidatingWebhookConfiguration.admissionregistration.k8s.io NAME")
	if strings.Contains(stderr, "installer repair") {
		t.Errorf("it advises itself:\n%s", stderr)
	}
}

func TestRepairSaysAtOnceWhatItCannotCure(t *testing.T) {
	s := newGuarded(t)
	s.run(0, "apply -f release.yaml --name mine")
	s.breakImage()
	for _, line := range []string{"repair", "repair mine"} {
		stderr, stdout := s.run(1, line, "the image a:typo", "kubectl set image -n NAME Deployment.apps server a=IMAGE")
		if strings.Contains(stderr+stdout, "installer repair") {
			t.Errorf("it advises itself:\n%s%s", stderr, stdout)
		}
	}
}
