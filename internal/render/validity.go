package render

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/staged-installer/installer/internal/object"
)

// certificate is the result of genCA and its kin, in PEM. A CA that was read from a live object may lack its key.
type certificate struct{ Cert, Key string }

func certificateOf(value object.Generated) (c certificate) {
	_ = json.Unmarshal(value.Value, &c) // Any other result has neither field.
	return c
}

// textsOf returns a result as it may appear in an object. A certificate has two parts.
func textsOf(value object.Generated) []string {
	var text string
	switch {
	case slices.Contains(certificates, value.Function):
		return []string{certificateOf(value).Cert, certificateOf(value).Key}
	case value.Function == clock:
		return nil
	case json.Unmarshal(value.Value, &text) == nil:
		return []string{text}
	}
	return []string{string(value.Value)}
}

func (c certificate) parsed() *x509.Certificate {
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
func (c certificate) isEnding(now time.Time) bool {
	parsed := c.parsed()
	return parsed == nil || parsed.NotAfter.Sub(now) < min(parsed.NotAfter.Sub(parsed.NotBefore)/3, longestRenewal)
}

// fitsRequest judges by its content a result whose arguments are not known, since another tool has made it.
func fitsRequest(value object.Generated, r request) bool {
	if c := certificateOf(value); takesKey(r.function) && c.Key != "" {
		if _, err := tls.X509KeyPair([]byte(c.Cert), fmt.Append(nil, r.arguments[len(r.arguments)-1])); err != nil {
			return false
		}
	}
	switch r.function {
	case "bcrypt", "htpasswd":
		hash, password := textsOf(value)[0], fmt.Sprint(r.arguments[len(r.arguments)-1])
		if r.function == "htpasswd" {
			hash = strings.TrimPrefix(hash, fmt.Sprint(r.arguments[0], ":"))
		}
		return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
	case "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey":
		parsed := certificateOf(value).parsed()
		ips, _ := r.arguments[1].([]any)
		names, _ := r.arguments[2].([]any)
		return parsed != nil && !slices.ContainsFunc(slices.Concat(ips, names), func(name any) bool {
			return !slices.Contains(parsed.DNSNames, fmt.Sprint(name)) && parsed.VerifyHostname(fmt.Sprint(name)) != nil
		}) && r.ca().signed(parsed)
	}
	return true
}

func takesKey(function string) bool { return strings.HasSuffix(function, "WithKey") }

// ca returns the CA that is asked to sign, or none.
func (r request) ca() (ca certificate) {
	if strings.HasPrefix(r.function, "genSignedCert") {
		encoded, _ := json.Marshal(r.arguments[3])
		_ = json.Unmarshal(encoded, &ca)
	}
	return ca
}

// signed is also true where no CA is asked.
func (c certificate) signed(leaf *x509.Certificate) bool {
	return c.parsed() == nil || leaf.CheckSignatureFrom(c.parsed()) == nil
}

// dropKeylessCA has the run restart with a new CA, if the request needs the key of one that was read without it.
func (g *generator) dropKeylessCA(r request) bool {
	const noKey = "no key" // No request has this digest.
	if ca := r.ca(); ca.Key == "" && ca.Cert != "" {
		for call, value := range g.kept {
			// Each CA is dropped once, so the restarts end.
			if certificateOf(value) == ca && value.Arguments != noKey {
				value.Arguments = noKey
				g.kept[call], g.mustRestart = value, true
			}
		}
	}
	return g.mustRestart
}
