package webhook_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

const day = 24 * time.Hour

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func selfSigned(t *testing.T, host string, age, left time.Duration) *x509.Certificate {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{DNSNames: []string{host}, NotBefore: now.Add(-age), NotAfter: now.Add(left)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	certificate, _ := x509.ParseCertificate(der)
	return certificate
}

func trusting(certificates ...*x509.Certificate) webhook.Caller {
	caller := webhook.Caller{Address: webhook.Address{Service: object.NewRef(object.Service, "b", "a")}}
	for _, certificate := range certificates {
		caller.CABundle = append(caller.CABundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return caller
}

func TestEachReplicasCertificateIsJudged(t *testing.T) {
	good, expired, misnamed := selfSigned(t, "a.b.svc", day, day), selfSigned(t, "a.b.svc", day, -time.Hour), selfSigned(t, "other", day, day)
	for want, certificate := range map[string]*x509.Certificate{
		"unknown authority": selfSigned(t, "a.b.svc", day, day), "expired": expired, "valid for other": misnamed,
	} {
		replicas := []webhook.Served{{Chain: []*x509.Certificate{good}}, {Pod: "stale", Chain: []*x509.Certificate{certificate}}, {Pod: "unread"}}
		stale, accepted := trusting(good, expired, misnamed).Stale(replicas, now)
		if accepted != 1 || len(stale) != 1 || stale[0].Pod != "stale" || !strings.Contains(stale[0].Failure, want) {
			t.Errorf("%s: got %v, and %d good ones", want, stale, accepted)
		}
	}
}

func TestCertificateIsExpiringInItsLastTenthButAtMostThirtyDays(t *testing.T) {
	for _, test := range []struct {
		age, left time.Duration
		want      bool
	}{
		{6 * day, day, false}, {6*day + 12*time.Hour, 12 * time.Hour, true},
		{3650 * day, 31 * day, false}, {3650 * day, 29 * day, true}, {day, -time.Hour, false},
	} {
		certificate := selfSigned(t, "a.b.svc", test.age, test.left)
		if got := webhook.Expiring(trusting(certificate).FirstToExpire(nil, now), now); got != test.want {
			t.Errorf("%v: got %t", test, got)
		}
	}
	old, renewed := selfSigned(t, "a.b.svc", 100*day, day), selfSigned(t, "a.b.svc", day, 100*day)
	caller := trusting(old, renewed)
	if !caller.FirstToExpire(nil, now).Equal(renewed) || !caller.FirstToExpire([]webhook.Served{{Chain: []*x509.Certificate{old}}}, now).Equal(old) {
		t.Error("of two CAs, the one that a pod relies on counts, or else the later one")
	}
}

func TestFaultsOfManagedControlPlanes(t *testing.T) {
	const call = `failed calling webhook "webhook.cert-manager.io": failed to call webhook: Post "https://certificates.a.svc:443/mutate?timeout=10s": `
	for text, want := range map[string]webhook.Fault{
		"Address is not allowed": webhook.AddressNotAllowed, "No agent available": webhook.NoAgent,
		"proxy error from 127.0.0.1:6443 while dialing 10.42.3.16:9443, code 502: 502 Bad Gateway":         webhook.ProxyFailed,
		"proxy error from 127.0.0.1:6443 while dialing 10.42.3.16:9443, code 503: 503 Service Unavailable": webhook.ProxyFailed,
		"context deadline exceeded": webhook.Timeout,
	} {
		if got := webhook.FaultOf(call + text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
