package webhook

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// CAPath returns where a CRD or an APIService has its caBundle.
func CAPath(ref object.Ref) []string {
	if ref.Is(object.CRD) {
		return []string{"spec", "conversion", "webhook", "clientConfig", "caBundle"}
	}
	return []string{"spec", "caBundle"}
}

// Certificates returns those that PEM text holds. It passes over what is none, as the API server does.
func Certificates(text []byte) (certificates []*x509.Certificate) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

// LastToExpire returns the CA of a bundle that holds longest, or nil.
func LastToExpire(bundle []byte) *x509.Certificate {
	authorities := Certificates(bundle)
	if len(authorities) == 0 {
		return nil
	}
	return slices.MaxFunc(authorities, byEnd)
}

// ValidCA reports whether a caBundle field holds a certificate, and not a placeholder.
func ValidCA(encoded string) bool {
	bundle, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && x509.NewCertPool().AppendCertsFromPEM(bundle)
}

// JoinCAs returns a caBundle field that holds the certificates of both.
func JoinCAs(first, second string) string {
	a, _ := base64.StdEncoding.DecodeString(first)
	b, _ := base64.StdEncoding.DecodeString(second)
	if bytes.Contains(a, bytes.TrimSpace(b)) {
		return first
	}
	return base64.StdEncoding.EncodeToString(slices.Concat(bytes.TrimSpace(a), []byte("\n"), b))
}

// PEM returns a certificate as a caBundle holds it.
func PEM(certificate *x509.Certificate) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})
}

// CertificatesInSecret returns those under any of a Secret's keys.
func CertificatesInSecret(secret *object.Object) (certificates []*x509.Certificate) {
	data := object.StringMap(secret.Object, "data")
	for _, key := range slices.Sorted(maps.Keys(data)) {
		text, _ := base64.StdEncoding.DecodeString(data[key])
		certificates = append(certificates, Certificates(text)...)
	}
	return certificates
}
