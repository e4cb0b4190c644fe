package check

import (
	"crypto/x509"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestClusterTooOld(t *testing.T) {
	for _, test := range []struct {
		cluster, release string
		tooOld           bool
	}{{"v1.29.9", "", true}, {"v1.30.0-eks-1", "", false}, {"v1.31.4+k3s1", "v1.32.0", true}, {"v1.32.0", "v1.32.0", false}, {"v1.29.0", "v1.28.0", true}} {
		a := &facts.Facts{Input: facts.Input{Release: record.Release{LeastKubernetes: test.release}, Snapshot: facts.Snapshot{Version: test.cluster}}}
		if got := clusterVersion(a).Has(Error); got != test.tooOld {
			t.Errorf("%v: got %t", test, got)
		}
	}
}

func TestExpiredCA(t *testing.T) {
	bundle, _, err := cert.GenerateSelfSignedCertKey("webhook.test", nil, nil)
	var authorities []*x509.Certificate
	if err == nil {
		authorities, err = cert.ParseCertsPEM(bundle)
	}
	if err != nil {
		t.Fatal(err)
	}
	end := authorities[0].NotAfter
	if before, after := caFault(bundle, end.Add(-time.Hour)), caFault(bundle, end.Add(time.Hour)); before != "" || !strings.Contains(after, "expired") {
		t.Errorf("before: %q, after: %q", before, after)
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	for _, code := range Codes {
		if !strings.Contains(string(page), "| `"+string(code)+"` |") {
			t.Errorf("%s is not in the table (%v)", code, err)
		}
	}
}

func TestWhatWasNotProvenIsNotHealthy(t *testing.T) {
	for answer, want := range map[webhook.Answer]Severity{
		{Proof: webhook.Proven}: "", {Proof: webhook.Reachable}: Note, {Proof: webhook.Unverified}: Note, {Proof: webhook.Unverified, Detail: webhook.NeedsProxy}: Warning,
	} {
		a := &facts.Facts{Input: facts.Input{Snapshot: facts.Snapshot{Answers: map[webhook.ID]webhook.Answer{{Name: "w"}: answer}}}}
		if got := append(append(unverified(a), onlyReachable(a)...), Finding{})[0].Severity; got != want {
			t.Errorf("%v: got %q, want %q", answer, got, want)
		}
	}
}
