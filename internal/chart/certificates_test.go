package chart_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/sprig/v3"
)

const day = 24 * time.Hour

const (
	caField          = "Secret/s .data.ca"
	certificateField = "Secret/s .data.crt"
	bundleField      = "ValidatingWebhookConfiguration/w .webhooks[a].clientConfig.caBundle"
)

// certifiedChart makes a CA and a certificate. It has keys of its own, since RSA keys take long to make.
func certifiedChart(readsBack bool) chartText {
	return chartText{"values.yaml": "{host: a.test, days: 30}", "pods": podsText(sumOfSecret), "secret": fmt.Sprintf(`
{{- $data := dict }}
{{- with (and %t (lookup "v1" "Secret" "ns" "s")) }}{{ $data = .data }}{{ else }}
{{- $ca := genCAWithKey "ca" (int .Values.days) (genPrivateKey "ecdsa") }}
{{- $leaf := genSignedCertWithKey "app" nil (list .Values.host) (int .Values.days) $ca (genPrivateKey "ecdsa") }}
{{- $data = dict "ca" (b64enc $ca.Cert) "crt" (b64enc $leaf.Cert) "key" (b64enc $leaf.Key) }}
{{- end }}
{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {{ toJson $data }}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: w},
  webhooks: [{name: a, clientConfig: {caBundle: {{ $data.ca }}}}]}`, readsBack)}
}

func (in *installed) wantTrusted(host string) {
	in.Helper()
	pair, err := tls.X509KeyPair([]byte(in.field(certificateField)), []byte(in.field("Secret/s .data.key")))
	must(in.TB, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(in.field(bundleField)))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots})
	must(in.TB, err)
}

// forEachCertifiedChart runs a test after an install of ours and after one of Helm's, with and without lookup.
func forEachCertifiedChart(t *testing.T, set string, test func(in *installed, chart chartText, byHelm bool)) {
	for _, readsBack := range []bool{false, true} {
		for _, byHelm := range []bool{false, true} {
			inFakeTime(t, fmt.Sprintf("%s lookup=%t helm=%t", set, readsBack, byHelm), func(in *installed) {
				chart := certifiedChart(readsBack)
				if byHelm {
					in.installByHelm(chart, set)
				}
				before := in.fields()
				in.apply(chart, set)
				in.wantChanged(before)
				test(in, chart, byHelm)
			})
		}
	}
}

func TestCertificateIsRenewedNearItsEnd(t *testing.T) {
	for set, due := range map[string]time.Duration{"days=30": 20 * day, "days=365": 335 * day} {
		forEachCertifiedChart(t, set, func(in *installed, chart chartText, _ bool) {
			for range 2 {
				before := in.fields()
				time.Sleep(due - time.Hour)
				in.apply(chart, set)
				in.wantChanged(before)
				time.Sleep(2 * time.Hour)
				in.apply(chart, set)
				in.wantChanged(before, caField, certificateField, bundleField, podsSum)
				in.wantTrusted("a.test")
			}
		})
	}
}

func TestCertificateFollowsItsNamesAndNotItsLifetime(t *testing.T) {
	forEachCertifiedChart(t, "days=30", func(in *installed, chart chartText, byHelm bool) {
		before := in.fields()
		in.apply(chart, "days=90")
		in.wantChanged(before)
		in.apply(chart, "host=b.test")
		in.wantTrusted("b.test")
		if byHelm {
			// Helm has thrown the CA's key away.
			in.wantChanged(before, caField, certificateField, bundleField, podsSum)
		} else {
			in.wantChanged(before, certificateField, podsSum)
		}
	})
}

func TestRenewalThatWasCutShortGoesOnWithTheSameCertificate(t *testing.T) {
	forEachCertifiedChart(t, "days=30", func(in *installed, chart chartText, _ bool) {
		time.Sleep(25 * day)
		begun := in.begin(chart, "days=30")
		if content(in.TB, in.apply(chart, "days=30").Documents) != content(in.TB, begun.Documents) {
			in.Error("the second run has other objects")
		}
	})
}

func TestTakeOverWithOtherNamesMakesANewCertificate(t *testing.T) {
	for _, readsBack := range []bool{false, true} {
		in, chart := newInstalled(t), certifiedChart(readsBack)
		in.installByHelm(chart)
		in.apply(chart, "host=b.test")
		in.wantTrusted("b.test")
	}
}

func TestTakeOverOfACertificateForAGivenKey(t *testing.T) {
	chartWith := func(key string) chartText {
		return chartText{"files/key": key, "secret": `{{ $own := genSelfSignedCertWithKey "a" nil nil 30 (.Files.Get "files/key") }}` +
			secretText("s", "crt: {{ quote $own.Cert }}", "key: {{ quote $own.Key }}")}
	}
	newKey := sprig.TxtFuncMap()["genPrivateKey"].(func(string) string)
	helmsKey := newKey("ecdsa")
	for key, changed := range map[string][]string{helmsKey: nil, newKey("ecdsa"): {certificateField, "Secret/s .data.key"}} {
		in := newInstalled(t)
		in.installByHelm(chartWith(helmsKey))
		helms := in.fields()
		in.apply(chartWith(key))
		in.want("Secret/s .data.key", key)
		in.wantChanged(helms, changed...)
	}
}

func TestCertificateThatWasPutInByHandIsReadBack(t *testing.T) {
	in, other, chart := newInstalled(t), newInstalled(t), certifiedChart(true)
	in.apply(chart)
	other.apply(chart, "host=own.test")
	in.live["Secret/s"] = other.live["Secret/s"]
	in.apply(chart)
	in.wantTrusted("own.test")
}

func TestCertificateThatIsNeverValidEndsTheRendering(t *testing.T) {
	in, chart := newInstalled(t), certifiedChart(false)
	in.installByHelm(chart, "days=-1")
	loaded, err := in.try(chart, "days=-1")
	if must(t, err); !strings.Contains(content(t, loaded.Documents), "caBundle") {
		t.Error("no caBundle")
	}
}
