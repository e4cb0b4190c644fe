package source

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

var errPlainHTTP = errors.New("anyone on the way could change a plain http:// download; use https://")

func download(ctx context.Context, ref string) ([]byte, error) {
	name := Name(ref)
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, ref, nil)
	if err != nil || (request.URL.Scheme != "https" && request.URL.Scheme != "http") || request.URL.Host == "" {
		return nil, fmt.Errorf("%s: not a valid https:// address", name)
	}
	if !isTrusted(request.URL) {
		return nil, fmt.Errorf("%s: %w", name, errPlainHTTP)
	}
	response, err := newHTTPClient().Do(request)
	if err != nil {
		return nil, downloadError(name, err)
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return nil, fmt.Errorf("%w: %s: the server answered %s", ErrUnavailable, name, response.Status)
	case status != http.StatusOK:
		return nil, fmt.Errorf("%s: the server answered %s; check the address and your access to it", name, response.Status)
	}
	content, err := readLimited(name, response.Body)
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("%w: the download was cut short: %w", ErrUnavailable, err)
	}
	return content, err
}

func newHTTPClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryWaitMin, client.RetryWaitMax = 250*time.Millisecond, 4*time.Second
	// The default handler would put the whole URL in its error.
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("stopped after 10 redirects")
		}
		if !isTrusted(next.URL) {
			return errPlainHTTP
		}
		return nil
	}
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if errors.Is(err, errPlainHTTP) {
			return false, err
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	return client
}

func isTrusted(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme == "https" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

func downloadError(name string, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if errors.Is(err, errPlainHTTP) {
		return fmt.Errorf("%s: redirected: %w", name, err)
	}
	return fmt.Errorf("%w: %s: %w", ErrUnavailable, name, err)
}
