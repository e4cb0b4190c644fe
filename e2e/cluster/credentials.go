//go:build linux

package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

const (
	certificateFile = "cluster.crt"
	keyFile         = "cluster.key"
	innerKubeconfig = "inner.kubeconfig"
	contextName     = "test"
	// Masters is the group that has all rights.
	Masters = "system:masters"
)

// authority is the one certificate of a throwaway cluster: its CA, its server's, and the signer of its tokens.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	certPEM     []byte
	keyPEM      []byte
}

func (c *Cluster) createCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	a := &authority{key: key, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: "test cluster"}, IsCA: true, BasicConstraintsValid: true,
		DNSNames:    []string{"kubernetes.default.svc"},
		IPAddresses: []net.IP{net.ParseIP("127.0.0.1"), net.ParseIP(controlPlaneIP), net.ParseIP(apiServiceIP)},
	}}
	c.authority = a
	var certErr, keyErr error
	a.certPEM, certErr = a.sign(a.certificate)
	a.keyPEM, keyErr = keyutil.MarshalPrivateKeyToPEM(key)
	return errors.Join(certErr, keyErr,
		os.WriteFile(c.path(certificateFile), a.certPEM, 0o600), os.WriteFile(c.path(keyFile), a.keyPEM, 0o600),
		c.writeKubeconfig(c.path(innerKubeconfig), controlPlaneIP+":6443", "cluster", Masters),
		c.writeKubeconfig(c.AdminKubeconfig(), c.Address, "admin", Masters))
}

func (a *authority) sign(template *x509.Certificate) ([]byte, error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 1, 0)
	signed, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.key.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), err
}

// AdminKubeconfig returns the path of the kubeconfig that Admin was read from.
func (c *Cluster) AdminKubeconfig() string { return c.path("admin.kubeconfig") }

// WriteKubeconfig makes a user whose requests are in the audit log.
func (c *Cluster) WriteKubeconfig(path, user string, groups ...string) error {
	return c.writeKubeconfig(path, c.Address, user, append(groups, auditedGroup)...)
}

func (c *Cluster) writeKubeconfig(path, address, user string, groups ...string) error {
	a := c.authority
	certificate, err := a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: user, Organization: groups}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
	if err != nil {
		return err
	}
	return clientcmd.WriteToFile(api.Config{
		CurrentContext: contextName,
		Contexts:       map[string]*api.Context{contextName: {Cluster: contextName, AuthInfo: contextName}},
		Clusters:       map[string]*api.Cluster{contextName: {Server: "https://" + address, CertificateAuthorityData: a.certPEM}},
		AuthInfos:      map[string]*api.AuthInfo{contextName: {ClientCertificateData: certificate, ClientKeyData: a.keyPEM}},
	}, path)
}
