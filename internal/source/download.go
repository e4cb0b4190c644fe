package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/staged-installer/installer/internal/config"
)

const (
	maxRedirects = 10
	// headerTimeout ends an attempt on a server that hangs, so that another can be made.
	headerTimeout = 30 * time.Second
)

var errPlainHTTP = errors.New("anyone on the way could read or change a plain http:// download; " +
	"use https://, or pin it with sha256 and send no credentials")

func (l *Loader) download(ctx context.Context, source config.Source, address string) ([]byte, error) {
	return l.downloadWith(ctx, source, address, http.Header{})
}

// downloadAsStored is for an archive with a published digest. Some servers call its gzip an encoding, which net/http would undo.
func (l *Loader) downloadAsStored(ctx context.Context, source config.Source, address string) ([]byte, error) {
	return l.downloadWith(ctx, source, address, http.Header{"Accept-Encoding": {"identity"}})
}

func (l *Loader) downloadWith(ctx context.Context, source config.Source, address string, header http.Header) ([]byte, error) {
	name := Name(address)
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || (request.URL.Scheme != "https" && request.URL.Scheme != "http") || request.URL.Host == "" {
		return nil, fmt.Errorf("%s: not a valid https:// or oci:// address", name)
	}
	request.Header = header
	stored, err := helmLogin(source, request.URL)
	if err != nil {
		return nil, err
	}
	source.CAFile = cmp.Or(source.CAFile, stored.CAFile)
	login, err := l.serverLogin(ctx, source, request.URL, stored)
	if err != nil {
		return nil, err
	}
	login.setOn(request.Request)
	network, err := l.newTransport(source)
	if err != nil {
		return nil, err
	}
	client := newHTTPClient(guardedTransport{network, func(hop *http.Request) bool {
		return source.SHA256 != "" && hop.Header.Get("Authorization") == ""
	}})
	var content []byte
	// Reading the body here makes a download that is cut short one more attempt.
	request.SetResponseHandler(func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusOK {
			content, err = ReadLimited("the download was cut short", response.Body)
		}
		return err
	})
	response, err := client.Do(request)
	if response != nil {
		_ = response.Body.Close()
	}
	if err != nil {
		return nil, downloadError(ctx, name, err)
	}
	return content, statusError(name, response.StatusCode, login)
}

func tokenOf(source config.Source) (string, error) {
	token := strings.TrimSpace(os.Getenv(source.TokenEnv))
	if token == "" || strings.ContainsAny(token, "\r\n") {
		return "", fmt.Errorf("%s: the variable that tokenEnv names must hold a token, on one line", whereKey(source, "tokenEnv"))
	}
	return token, nil
}

func statusError(name string, status int, sent login) error {
	answer := fmt.Sprintf("%s: the server answered %d %s", name, status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return nil
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return fmt.Errorf("%w: %s", ErrUnavailable, answer)
	case status == http.StatusUnauthorized, status == http.StatusForbidden && sent.Authenticator != authn.Anonymous:
		return fmt.Errorf("%s; %s", answer, sent.advice)
	}
	return fmt.Errorf("%s; check the address and your access to it", answer)
}

func newHTTPClient(transport guardedTransport) *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger, client.HTTPClient.Transport = nil, transport
	client.RetryWaitMin, client.RetryWaitMax = 250*time.Millisecond, 4*time.Second
	// The default handler would put the whole URL in its error.
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if errors.Is(err, errPlainHTTP) || errors.Is(err, ErrTooLarge) {
			return false, err
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		// net/http would pass a token on to a subdomain or another port, and a query on in the Referer.
		next.Header.Del("Referer")
		if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
			next.Header.Del("Authorization")
		}
		return nil
	}
	return client
}

// guardedTransport refuses plain HTTP off loopback, on every hop, unless it is harmless.
type guardedTransport struct {
	next     http.RoundTripper
	harmless func(*http.Request) bool
}

func (l *Loader) newTransport(source config.Source) (http.RoundTripper, error) {
	if l.standIn != nil {
		return l.standIn, nil
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ResponseHeaderTimeout: headerTimeout,
		TLSHandshakeTimeout:   headerTimeout,
		DisableKeepAlives:     true,
	}
	if source.CAFile != "" {
		authorities, err := x509.SystemCertPool()
		if err != nil {
			authorities = x509.NewCertPool()
		}
		if certificates, err := os.ReadFile(source.CAFile); err != nil {
			return nil, fmt.Errorf("%s: caFile: %w", whereKey(source, "caFile"), err)
		} else if !authorities.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s: caFile %s holds no PEM certificate", whereKey(source, "caFile"), source.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	}
	return transport, nil
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	if request.URL.Scheme != "https" && !local && !t.harmless(request) {
		return nil, errPlainHTTP
	}
	return t.next.RoundTrip(request)
}

func downloadError(ctx context.Context, name string, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, ErrTooLarge):
		return fmt.Errorf("%s: %w", name, ErrTooLarge)
	case errors.Is(err, errPlainHTTP):
		return fmt.Errorf("%s: %w", name, errPlainHTTP)
	case untrusted:
		return fmt.Errorf("%s: %w; for a private CA, set caFile or SSL_CERT_FILE", name, err)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)
}
