package check

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// servedBy is the analysis of a server whose pods each have a CA of their own. The webhooks "first" and "second" each trust one pod's.
func servedBy(t *testing.T, first, second string, pods ...string) *facts.Facts {
	address := webhook.Address{Service: object.NewRef(object.Service, "b", "a"), Port: 443}
	var served []webhook.Served
	bundles := map[string]string{}
	for _, pod := range append(pods, "no pod") {
		bundle, _, generating := cert.GenerateSelfSignedCertKey(address.Host(), nil, nil)
		chain, parsing := cert.ParseCertsPEM(bundle)
		if err := errors.Join(generating, parsing); err != nil {
			t.Fatal(err)
		}
		served, bundles[pod] = append(served, webhook.Served{Pod: pod, Chain: []*x509.Certificate{chain[0]}}), base64.StdEncoding.EncodeToString(bundle)
	}
	const entry = `{"name": %q, "rules": [{"resources": ["configmaps"]}], "clientConfig": {"service": {"namespace": "b", "name": "a"}, "caBundle": %q}}`
	var configuration object.Object
	if err := configuration.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
		"metadata": {"name": "a"}, "webhooks": [`+entry+`, `+entry+`]}`, "first", bundles[first], "second", bundles[second])); err != nil {
		t.Fatal(err)
	}
	input := facts.Input{Release: record.Release{Documents: []object.Document{{Object: &configuration}}}, Snapshot: facts.Snapshot{
		Time: time.Now(), Live: map[object.Ref]*object.Object{object.RefOf(&configuration): &configuration},
		Webhooks: webhook.Webhooks(&configuration), Served: map[webhook.Address][]webhook.Served{address: served[:len(pods)]},
	}}
	input.Desired, _ = facts.Resolve(input.Release, object.APIs{})
	return facts.OfCluster(input)
}

// needRepair asks about one webhook, after the probes of some have met a wrong certificate.
func needRepair(a *facts.Facts, asked string, refused ...string) []Outage {
	a.Snapshot.Answers = map[webhook.ID]webhook.Answer{}
	for _, hook := range a.Snapshot.Webhooks {
		if slices.Contains(refused, hook.Name) {
			a.Snapshot.Answers[hook.ID] = webhook.Answer{Proof: webhook.Down, Detail: "x509: certificate signed by unknown authority"}
		}
	}
	return NeedRepair(a, nil, func(id webhook.ID) bool { return id.Name == asked })
}

func TestStaleReplicasAreNamedWhicheverProbeReachesThem(t *testing.T) {
	if got := needRepair(servedBy(t, "good", "good", "good"), "first"); len(got) > 0 {
		t.Errorf("a sound server: %+v", got)
	}
	a := servedBy(t, "good", "good", "good", "stale", "old")
	for _, refused := range [][]string{nil, {"first"}, {"second"}, {"first", "second"}} {
		got := needRepair(a, "first", refused...)
		if len(got) != 1 || !strings.HasPrefix(got[0].Text, "Pod/b/stale:") || got[0].Fix != "kubectl delete -n b Pod stale old" ||
			got[0].Cure != Act || !slices.ContainsFunc(got[0].Findings, func(f Finding) bool { return f.Object == "Pod/b/old" }) {
			t.Errorf("with %v refused: %+v", refused, got)
		}
	}
}

func TestWrongCAIsNotBlamedOnAPodOrASibling(t *testing.T) {
	a := servedBy(t, "good", "no pod", "good", "stale")
	for _, refused := range [][]string{{"second"}, {"first", "second"}} {
		if got := needRepair(a, "second", refused...); len(got) != 1 || !strings.HasPrefix(got[0].Text, "the caBundle must vouch") {
			t.Errorf("with %v refused: %+v", refused, got)
		}
	}
	if got := needRepair(servedBy(t, "good", "no pod", "good"), "first", "second"); len(got) > 0 {
		t.Errorf("the sound sibling: %+v", got)
	}
}

func TestCallersThatTrustDifferentPodsDeleteNone(t *testing.T) {
	stale := servedBy(t, "new", "old", "new", "old").StalePods()
	if len(stale) != 2 || stale[0].Alone || stale[1].Alone {
		t.Errorf("got %+v", stale)
	}
}

func TestCertificateNearItsEndIsFound(t *testing.T) {
	a := servedBy(t, "good", "good", "good")
	if got := Certificates(a); len(got) > 0 {
		t.Errorf("a new certificate: %v", got)
	}
	a.Snapshot.Time = a.Snapshot.Time.AddDate(0, 0, 350)
	if got := Certificates(a); len(got) != 1 || got[0].Code != CertificateExpiring {
		t.Errorf("got %v", got)
	}
}
