package check

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// servedBy is the analysis of a webhook whose caBundle vouches for the first of its pods only.
func servedBy(t *testing.T, pods ...string) *plan.Analysis {
	address := webhook.Address{Service: object.NewRef(object.Service, "b", "a"), Port: 443}
	var served []webhook.Served
	var bundles [][]byte
	for _, pod := range pods {
		bundle, _, generating := cert.GenerateSelfSignedCertKey(address.Host(), nil, nil)
		chain, parsing := cert.ParseCertsPEM(bundle)
		if err := errors.Join(generating, parsing); err != nil {
			t.Fatal(err)
		}
		served, bundles = append(served, webhook.Served{Pod: pod, Chain: []*x509.Certificate{chain[0]}}), append(bundles, bundle)
	}
	var configuration object.Object
	if err := configuration.UnmarshalJSON([]byte(`{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
		"metadata": {"name": "a"}, "webhooks": [{"name": "a.b.test", "rules": [{"resources": ["configmaps"]}], "clientConfig": {"service": {"namespace": "b", "name": "a"},
		"caBundle": "` + base64.StdEncoding.EncodeToString(bundles[0]) + `"}}]}`)); err != nil {
		t.Fatal(err)
	}
	input := plan.Input{Release: plan.Release{Documents: []object.Document{{Object: &configuration}}}, Snapshot: plan.Snapshot{
		Time: time.Now(), Live: map[object.Ref]*object.Object{object.RefOf(&configuration): &configuration},
		Webhooks: webhook.Webhooks(&configuration), Served: map[webhook.Address][]webhook.Served{address: served},
		Answers: map[webhook.ID]webhook.Answer{},
	}}
	input.Desired, _ = plan.Resolve(input.Release, plan.APIs{})
	return plan.Inspect(input)
}

func TestServerWithOneStaleReplicaHasWorkForARepair(t *testing.T) {
	if got := Degraded(servedBy(t, "good"), nil); len(got) > 0 {
		t.Errorf("a sound server: %+v", got)
	}
	if got := Degraded(servedBy(t, "good", "stale"), nil); len(got) != 1 || !strings.HasPrefix(got[0].Text, "Pod/b/stale") || !got[0].Repairable {
		t.Errorf("got %+v", got)
	}
}

func TestStaleReplicaIsTheCauseWhetherOrNotAProbeReachesIt(t *testing.T) {
	a := servedBy(t, "good", "stale")
	missed := Degraded(a, nil)[0].Cause
	a.Snapshot.Answers[a.Snapshot.Webhooks[0].ID] = webhook.Answer{Proof: webhook.Down, Detail: "x509: certificate signed by unknown authority"}
	if reached := Outages(a); len(reached) != 1 || reached[0].Cause != missed {
		t.Errorf("got %+v, want the cause %+v", reached, missed)
	}
	// A server's outage may be of other callers than the one that is asked about.
	if got := Degraded(a, nil); len(got) != 1 {
		t.Errorf("the outage hides the stale replica: %+v", got)
	}

	address := a.Callers()[0].Address
	a.Snapshot.Served[address] = a.Snapshot.Served[address][1:]
	if got := Outages(a); len(got) != 1 || !strings.HasPrefix(got[0].Text, "the caBundle must vouch") {
		t.Errorf("with no good pod: %+v", got)
	}
}

func TestCertificateNearItsEndIsFound(t *testing.T) {
	a := servedBy(t, "good")
	if got := Certificates(a); len(got) > 0 {
		t.Errorf("a new certificate: %v", got)
	}
	a.Snapshot.Time = a.Snapshot.Time.AddDate(0, 0, 350)
	if got := Certificates(a); len(got) != 1 || got[0].Code != CertificateExpiring {
		t.Errorf("got %v", got)
	}
}
