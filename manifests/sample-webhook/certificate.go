package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"path/filepath"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/keyutil"
)

const secretName = "certificate"

// fill gives a Secret a self-signed certificate, which is its own CA.
func (p *program) fill(secret *unstructured.Unstructured) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		DNSNames: []string{"webhook." + p.release + ".svc"}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	return unstructured.SetNestedStringMap(secret.Object, map[string]string{
		"tls.crt": base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		"tls.key": base64.StdEncoding.EncodeToString(private),
	}, "data")
}

func valueOf(secret *unstructured.Unstructured, key string) []byte {
	encoded, _, _ := unstructured.NestedString(secret.Object, "data", key)
	value, _ := base64.StdEncoding.DecodeString(encoded)
	return value
}

func (p *program) readCertificate() error {
	pair, err := tls.LoadX509KeyPair(filepath.Join(p.certDir, "tls.crt"), filepath.Join(p.certDir, "tls.key"))
	p.certificate.Store(&pair)
	return err
}

// loadCertificate fills the shipped Secret if it is empty, and returns the CA. Like Tekton's, it never creates one.
func (p *program) loadCertificate(ctx context.Context) ([]byte, error) {
	store := p.client.Resource(secrets).Namespace(p.release)
	secret, err := store.Get(ctx, secretName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		p.certificate.Store(nil)
	}
	if err == nil && len(valueOf(secret, "tls.crt")) == 0 {
		if err = p.fill(secret); err == nil {
			secret, err = store.Update(ctx, secret, metav1.UpdateOptions{})
		}
	}
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(valueOf(secret, "tls.crt"), valueOf(secret, "tls.key"))
	p.certificate.Store(&pair)
	return valueOf(secret, "tls.crt"), err
}

func (p *program) makeCertificate(ctx context.Context) error {
	secret := &unstructured.Unstructured{}
	secret.SetGroupVersionKind(secrets.GroupVersion().WithKind("Secret"))
	secret.SetName(secretName)
	if err := p.fill(secret); err != nil {
		return err
	}
	_, err := p.client.Resource(secrets).Namespace(p.release).Create(ctx, secret, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (p *program) patchCA(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		secret, err := p.client.Resource(secrets).Namespace(p.release).Get(ctx, secretName, metav1.GetOptions{})
		return err == nil && p.fillConfigurations(ctx, valueOf(secret, "tls.crt")) == nil, nil
	})
}
