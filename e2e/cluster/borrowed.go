//go:build linux

package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"
)

// Borrow makes someone's throwaway cluster look like one from Start. It needs no root.
// The shell command load gets the path of each image archive as its last argument.
//
// Tests need users of their own and an audit log, which such a cluster does not offer. So a proxy on
// loopback checks the tests' certificates, impersonates their users, and writes the log itself.
func Borrow(ctx context.Context, tools, kubeconfig, load string) (_ *Cluster, err error) {
	if load == "" {
		return nil, errors.New("a borrowed cluster needs a command that loads an image archive, such as: kind load image-archive")
	}
	// This loader reads the one file, and never falls back to the default kubeconfig.
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kubeconfig, err)
	}
	c := &Cluster{layout: layout{Tools: tools}, load: load}
	if err = c.prepare(ctx); err == nil {
		err = c.serveProxy(config)
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Borrowed reports whether the cluster is someone else's, whose processes and service accounts' requests are out of reach.
func (c *Cluster) Borrowed() bool { return c.load != "" }

func (c *Cluster) loadIntoBorrowed(ctx context.Context, archive string) error {
	if output, err := exec.CommandContext(ctx, "sh", "-c", c.load+` "$0"`, archive).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w: %s", c.load, archive, err, output)
	}
	return nil
}

func (c *Cluster) serveProxy(config *rest.Config) error {
	target, _, urlErr := rest.DefaultServerUrlFor(config)
	next, transportErr := rest.TransportFor(config)
	audit, auditErr := os.OpenFile(c.path(auditFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	own, keyErr := tls.X509KeyPair(c.authority.certPEM, c.authority.keyPEM)
	if err := errors.Join(urlErr, transportErr, auditErr, keyErr); err != nil {
		return err
	}
	quiet, users := log.New(io.Discard, "", 0), x509.NewCertPool()
	users.AppendCertsFromPEM(c.authority.certPEM)
	server := &http.Server{
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{own}, ClientCAs: users, ClientAuth: tls.RequireAndVerifyClientCert},
		ErrorLog:  quiet,
		Handler: &httputil.ReverseProxy{Transport: auditor{next, audit}, FlushInterval: -1, ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
			user := r.In.TLS.PeerCertificates[0].Subject
			r.Out.Header.Set(transport.ImpersonateUserHeader, user.CommonName)
			r.Out.Header[transport.ImpersonateGroupHeader] = user.Organization
			r.SetURL(target)
		}},
	}
	go func() { _ = errors.Join(server.ServeTLS(c.listener, "", ""), audit.Close()) }()
	return nil
}

// auditor logs requests in the API server's format.
type auditor struct {
	next http.RoundTripper
	log  *os.File
}

var requestParser = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

func (a auditor) RoundTrip(r *http.Request) (*http.Response, error) {
	entry := Request{RequestURI: r.URL.RequestURI(), Received: time.Now()}
	response, err := a.next.RoundTrip(r)
	info, parseErr := requestParser.NewRequestInfo(r)
	if err != nil || parseErr != nil || !sets.New(r.Header[transport.ImpersonateGroupHeader]...).Has(auditedGroup) {
		return response, err
	}
	entry.Verb, entry.Answered, entry.Status.Code = info.Verb, time.Now(), response.StatusCode
	entry.User.Username = r.Header.Get(transport.ImpersonateUserHeader)
	entry.ObjectRef.Resource, entry.ObjectRef.Subresource = info.Resource, info.Subresource
	entry.ObjectRef.Namespace, entry.ObjectRef.Name = info.Namespace, info.Name
	_ = json.NewEncoder(a.log).Encode(entry)
	return response, nil
}
