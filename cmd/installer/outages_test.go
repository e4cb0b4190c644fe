package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/internal/object"
)

func TestDoctorAdvisesNoRepairThatCannotWork(t *testing.T) {
	s := newGuarded(t)
	s.installAsOurs()
	s.ship(nil, "image: a,", "image: b,")
	s.stopControllers()
	s.run(1, "apply"+input+" --timeout 1s --rollback-on-failure=false")
	s.Check(s.Client.Delete(t.Context(), s.Object(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: server}}`)))
	s.Create(`{apiVersion: v1, kind: Pod, metadata: {namespace: NAME, name: server-1-a, labels: {app: server, pod-template-hash: "1"},
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: server-1, uid: a, controller: true}]}, spec: {containers: [{name: a, image: b}]},
		status: {phase: Running, containerStatuses: [{name: a, image: b, imageID: "", ready: false, restartCount: 1, state: {terminated: {exitCode: 1}}}]}}`)
	recorded, writes := s.RecordWrites(s.Config)
	t.Setenv("KUBECONFIG", s.Kubeconfig(recorded))
	for line, code := range map[string]int{"doctor": 3, "repair --yes": 1, "repair mine": 1} {
		if stderr, stdout := s.run(code, line, "the last upgrade failed", "installer rollback mine"); strings.Contains(stderr+stdout, "installer repair") {
			t.Errorf("%s advises a repair:\n%s%s", line, stderr, stdout)
		}
	}
	if len(writes()) > 0 {
		t.Error(writes())
	}
}

// withSecret gives the server's pods a Secret that holds a certificate.
func withSecret(t *testing.T, certificate func(*guarded) []byte) *guarded {
	s := newGuarded(t, "envFrom: [{configMapRef: {name: settings}}]}]", "}], volumes: [{name: tls, secret: {secretName: tls}}]")
	s.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: tls}, data: {tls.crt: ` + base64.StdEncoding.EncodeToString(certificate(s)) + `}}`)
	return s
}

func (s *guarded) awaitDownWithEndpoints() {
	endpoints := s.Object(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: NAME, name: server}}`)
	s.Eventually("the webhook is down, and has endpoints", func() bool {
		return s.Live(endpoints) != nil && s.Client.Update(s.Context(), s.Live(s.Object(neededConfig)), client.DryRunAll) != nil
	})
}

func TestRepairDoesWhatAStoppedInjectorWould(t *testing.T) {
	s := withSecret(t, func(s *guarded) []byte { return s.server.CA })
	s.install(map[string]string{"cert-manager.io/inject-ca-from": "a/b"})
	s.Create(strings.NewReplacer("name: server,", "name: cainjector,", "replicas: 1", "replicas: 0", "app: server", "app: injector").Replace(guardServer))
	s.edit(s.documents[3], `[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	s.awaitDownWithEndpoints()

	s.run(3, "doctor", "Deployment/NAME/cainjector, which injects it, is scaled to 0", "installer repair")
	s.run(0, "repair --yes", "Source: the live objects", "lacks the CA in Secret/NAME/tls", "proven")
	if owners := object.Owners(s.Live(s.Object(s.documents[3])), nil); slices.Contains(owners, object.RepairManager) {
		t.Errorf("managers: %v", owners)
	}
}

func TestExpiredCertificateIsNamedWithItsCure(t *testing.T) {
	s := withSecret(t, func(s *guarded) []byte {
		public, private, err := ed25519.GenerateKey(nil)
		s.Check(err)
		template := &x509.Certificate{DNSNames: []string{"server." + s.Name + ".svc"}, NotAfter: time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)}
		encoded, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		s.Check(err)
		expired := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})
		s.documents[3] = strings.Replace(s.documents[3], base64.StdEncoding.EncodeToString(s.server.CA), base64.StdEncoding.EncodeToString(expired), 1)
		return expired
	})
	s.installAsHelm()
	s.awaitDownWithEndpoints()
	s.run(3, "doctor", "expired on 2020-01-02", "fix:       helm upgrade --reuse-values theirs -n NAME")
	s.run(1, "repair --yes", "expired on 2020-01-02", "helm upgrade")
}

func TestLostHookObjectComesBack(t *testing.T) {
	for _, line := range []string{"repair --yes", "apply" + input} {
		t.Run(line, func(t *testing.T) {
			s := newGuarded(t, "name: settings}, data", "name: settings, annotations: {helm.sh/hook: pre-install}}, data")
			s.installAsOurs()
			s.deadlock()
			s.run(0, line, "it is missing, and a workload needs it")
			s.wantCured(true)
			s.run(0, "apply"+input, "nothing to do")
		})
	}
}

// serveChart publishes the release as version 1.0.0 of the chart guard, whose ConfigMap has the value colour.
func (s *guarded) serveChart() (address string) {
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(packed)
	s.Check(errors.Join(writer.AddFS(fstest.MapFS{
		"guard/Chart.yaml":         {Data: []byte("{apiVersion: v2, name: guard, version: 1.0.0}")},
		"guard/templates/all.yaml": {Data: []byte(strings.Replace(strings.Join(s.documents, "\n---\n"), "blue", `"{{ .Release.Name }}-{{ .Values.colour }}"`, 1))},
	}), writer.Close(), packed.Close()))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "index.yaml") {
			_, _ = io.WriteString(w, "{apiVersion: v1, entries: {guard: [{apiVersion: v2, name: guard, version: 1.0.0, urls: [guard.tgz]}]}}")
		} else {
			_, _ = w.Write(archive.Bytes())
		}
	}))
	s.Cleanup(site.Close)
	return site.URL
}

// createCustom also defines the object's kind.
func (s *guarded) createCustom(plural, document string) {
	o := s.Object(document)
	kind := o.GroupVersionKind()
	s.Check(client.IgnoreAlreadyExists(s.Client.Create(s.Context(), s.Object(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %s.%s}, spec: {group: %[2]s, scope: Namespaced, names: {kind: %s, plural: %[1]s}, versions: [{name: %[4]s, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, plural, kind.Group, kind.Kind, kind.Version)))))
	s.Eventually("the kind is served", func() bool { return s.Client.Create(s.Context(), o) == nil })
}

func TestRepairUsesTheChartThatArgoCDOrFluxNames(t *testing.T) {
	for name, test := range map[string]struct {
		manage      func(s *guarded, repository string)
		named, want string
	}{
		"Argo CD": {named: "Argo CD's Application/NAME/front", want: "theirs-red", manage: func(s *guarded, repository string) {
			s.install(map[string]string{"argocd.argoproj.io/tracking-id": "front:apps/Deployment:a/b"})
			s.createCustom("applications", `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: NAME, name: front}, spec: {destination: {namespace: NAME},
				source: {repoURL: "`+repository+`", chart: guard, targetRevision: "1.*", helm: {releaseName: theirs, values: "colour: green", parameters: [{name: colour, value: red}]}}}}`)
		}},
		"Flux": {named: "Flux's HelmRelease/NAME/front", want: "front-green", manage: func(s *guarded, repository string) {
			s.install(nil)
			s.edit(guardServer, `[{"op": "add", "path": "/metadata/labels", "value": {"helm.toolkit.fluxcd.io/name": "front", "helm.toolkit.fluxcd.io/namespace": "`+s.Name+`"}}]`)
			s.createCustom("helmrepositories", `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: NAME, name: charts}, spec: {url: "`+repository+`"}}`)
			s.createCustom("helmreleases", `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: NAME, name: front},
				spec: {values: {colour: green}, chart: {spec: {chart: guard, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}}}`)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newGuarded(t)
			test.manage(s, s.serveChart())
			s.deadlock()
			s.run(3, "doctor", "fix:       installer repair")
			s.run(0, "repair --yes", "Source: "+test.named+", from the chart guard")
			if got := object.String(s.Live(s.Object(neededConfig)).Object, "data", "colour"); got != test.want {
				t.Errorf("colour: %s", got)
			}
		})
	}
}

func TestRepairCoversACallerThatHelmsRecordLacks(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	api := s.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.NAME.test},
		spec: {group: NAME.test, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: NAME, name: server, port: 444}}}`)
	t.Cleanup(func() { _ = s.Client.Delete(context.Background(), api) })
	s.Eventually("it is known to be down", func() bool { return object.Maps(s.Live(api).Object, "status", "conditions") != nil })
	s.run(1, "repair --yes --timeout 2s --webhook v1.NAME.test")
}

func TestRepairLeavesAnotherRepairsWebhookAlone(t *testing.T) {
	s := newGuarded(t)
	s.installAsHelm()
	other := strings.NewReplacer("metadata: {name: "+s.Name+"}", "metadata: {name: NAME-other}", "name: server}", "name: elsewhere}", "[configmaps]", "[limitranges]").Replace(s.documents[3])
	s.installBy(object.RepairManager, true, other)
	t.Cleanup(func() { _ = s.Client.Delete(context.Background(), s.Object(other)) })
	s.deadlock()
	if stderr, stdout := s.run(0, "repair -f release.yaml --timeout 20s"); strings.Contains(stderr+stdout, "-other") {
		t.Error(stderr, stdout)
	}
}
