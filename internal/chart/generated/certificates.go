package generated

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// pair is the result of genCA and its kin, in PEM. One that was read from a live object may lack its key.
type pair struct{ Cert, Key string }

func pairOf(value object.Generated) (c pair) {
	_ = json.Unmarshal(value.Value, &c) // Any other result has neither field.
	return c
}

// CertificateOf returns the certificate of a value, or "".
func CertificateOf(value object.Generated) string { return pairOf(value).Cert }

func (c pair) parsed() *x509.Certificate {
	block, _ := pem.Decode([]byte(c.Cert))
	if block == nil {
		return nil
	}
	parsed, _ := x509.ParseCertificate(block.Bytes)
	return parsed
}

// longestRenewal is how early a long-lived certificate is renewed.
const longestRenewal = 30 * 24 * time.Hour

// isEnding reports whether a certificate is in the last third of its life, and in its last 30 days.
func (c pair) isEnding(now time.Time) bool {
	parsed := c.parsed()
	return parsed == nil || parsed.NotAfter.Sub(now) < min(parsed.NotAfter.Sub(parsed.NotBefore)/3, longestRenewal)
}

// fits judges by its content a certificate that was read from a live object. Where the CA or the key that the chart
// has once drawn is lost, only the names can be checked.
func (c pair) fits(r request, namesOnly bool) bool {
	if takesKey(r.function) && c.Key == "" && !namesOnly {
		return false
	} else if strings.HasPrefix(r.function, "genCA") {
		return true
	}
	parsed := c.parsed()
	ips, _ := r.arguments[1].([]any)
	names, _ := r.arguments[2].([]any)
	lacks := func(name any) bool {
		return !slices.Contains(parsed.DNSNames, fmt.Sprint(name)) && parsed.VerifyHostname(fmt.Sprint(name)) != nil
	}
	ca := r.ca().parsed()
	return !slices.ContainsFunc(slices.Concat(ips, names), lacks) && (namesOnly || ca == nil || parsed.CheckSignatureFrom(ca) == nil)
}

func takesKey(function string) bool { return strings.HasSuffix(function, "WithKey") }

// withGivenKey completes a certificate that was read without its key, if the request has that key.
func (r request) withGivenKey(value object.Generated) object.Generated {
	if c := pairOf(value); takesKey(r.function) && c.Key == "" {
		c.Key = fmt.Sprint(r.arguments[len(r.arguments)-1])
		if _, err := tls.X509KeyPair([]byte(c.Cert), []byte(c.Key)); err == nil {
			value.Value, _ = json.Marshal(c)
		}
	}
	return value
}

// ca returns the CA that is asked to sign, or none.
func (r request) ca() (ca pair) {
	if strings.HasPrefix(r.function, "genSignedCert") {
		encoded, _ := json.Marshal(r.arguments[3])
		_ = json.Unmarshal(encoded, &ca)
	}
	return ca
}

// dropKeylessCA has the run restart with a new CA, if the request needs the key of one that was read without it.
func (g *generator) dropKeylessCA(r request) bool {
	const noKey = "no key" // No request has this digest.
	if ca := r.ca(); ca.Key == "" && ca.Cert != "" {
		for _, values := range g.offered {
			for i, value := range values {
				// Each CA is dropped once, so the restarts end.
				if pairOf(value) == ca && value.Arguments != noKey {
					values[i].Arguments, g.mustRestart = noKey, true
				}
			}
		}
	}
	return g.mustRestart
}
