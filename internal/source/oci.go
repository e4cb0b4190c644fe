package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/staged-installer/installer/internal/config"
)

const (
	ociScheme   = "oci://"
	fluxContent = "application/vnd.cncf.flux.content.v1.tar+gzip"
	helmContent = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

// ociReference returns the address of a source in a registry, or "" for any other.
func ociReference(source config.Source) string {
	switch {
	case strings.HasPrefix(source.Repo, ociScheme):
		return strings.TrimSuffix(source.Repo, "/") + "/" + source.Ref
	case source.Repo == "" && strings.HasPrefix(source.Ref, ociScheme):
		return source.Ref
	}
	return ""
}

func hasTag(reference string) bool { return strings.ContainsAny(path.Base(reference), ":@") }

// tagOf returns a chart's version as Helm tags it, since a tag cannot hold a plus.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// pull returns an artifact's content layer, as flux push artifact or helm push writes it.
func (l *Loader) pull(ctx context.Context, source config.Source, address string) ([]byte, error) {
	text := tagOf(strings.TrimPrefix(address, ociScheme))
	reference, err := name.ParseReference(text)
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid address; use oci://REGISTRY/NAME:TAG, and docker login for credentials",
			Name(address))
	}
	network, err := l.newTransport(source)
	if err != nil {
		return nil, err
	}
	login, err := l.registryLogin(ctx, source, reference.Context())
	if err != nil {
		return nil, err
	}
	// The login decides, not a header: one login travels in a request's body, and a registry gives tokens to anyone.
	plain := source.SHA256 != "" && login.Authenticator == authn.Anonymous
	options := []remote.Option{
		remote.WithContext(ctx), remote.WithAuth(login.Authenticator), remote.WithRetryStatusCodes(),
		remote.WithTransport(retryingAnswers(guardedTransport{network, func(*http.Request) bool { return plain }})),
	}
	pullFrom := func(reference name.Reference) ([]byte, error) {
		if hasTag(address) {
			return pullLayer(reference, options...)
		}
		return pullVersion(reference.Context(), source.Version, options)
	}
	content, err := pullFrom(reference)
	// The library would try both schemes at once, and might take HTTP from a registry that has HTTPS.
	if reference.Context().Scheme() == "https" && lacksHTTPS(err) {
		reference, _ = name.ParseReference(text, name.Insecure) // It has been parsed before.
		content, err = pullFrom(reference)
	}
	if err != nil {
		return nil, pullError(ctx, Name(address), login, err)
	}
	return content, nil
}

// retryingAnswers honours Retry-After, which the registry's client does not. That keeps redirects and broken connections.
func retryingAnswers(next guardedTransport) http.RoundTripper {
	client := newHTTPClient(next)
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if err != nil {
			return false, err
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, nil)
	}
	return &retryablehttp.RoundTripper{Client: client}
}

func lacksHTTPS(err error) bool {
	failure, found := errors.AsType[*net.OpError](err)
	return errors.Is(err, http.ErrSchemeMismatch) || (found && failure.Op == "dial")
}

func pullError(ctx context.Context, address string, login login, err error) error {
	refusal, refused := errors.AsType[*transport.Error](err)
	_, unmatched := errors.AsType[versionError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted: // Where both schemes are tried, the other one's error says less.
	case refused:
		return statusError(address, refusal.StatusCode, login)
	case unmatched, errors.Is(err, errNoLayer):
		return fmt.Errorf("%s: %w", address, err)
	case errors.Is(err, errPlainHTTP) && errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s: the registry has no HTTPS: %w", address, errPlainHTTP)
	}
	return downloadError(ctx, address, err)
}

var errNoLayer = errors.New("the artifact has no single layer of manifests; push one with flux push artifact or helm push")

// versionError means that a registry answers, and lacks the version.
type versionError struct{ error }

// pullVersion pulls a version without a list of tags where it can: an exact one by its tag, and none as latest unless that is a chart.
func pullVersion(repository name.Repository, version string, options []remote.Option) ([]byte, error) {
	var latest v1.Image
	if isExact(version) || version == "" {
		image, err := remote.Image(repository.Tag(cmp.Or(tagOf(version), name.DefaultTag)), options...)
		refusal, refused := errors.AsType[*transport.Error](err)
		switch {
		case err == nil && version == "" && holdsChart(image):
			latest = image
		case err == nil:
			return contentOf(image)
		case !refused || refusal.StatusCode != http.StatusNotFound:
			return nil, err
		}
	}
	tags, err := remote.List(repository, options...)
	if err != nil {
		return nil, err
	}
	versions := versionsAmong(tags)
	if latest != nil && len(versions) == 0 {
		return contentOf(latest)
	}
	if version, err = pickVersion("it", versions, version); err != nil {
		return nil, versionError{err}
	}
	return pullLayer(repository.Tag(tagOf(version)), options...)
}

// versionsAmong takes only whole versions, as Helm does, so that a commit of digits is none. Those with a v count if there are no others.
func versionsAmong(tags []string) []string {
	var plain, prefixed []string
	for _, tag := range tags {
		if version := strings.ReplaceAll(tag, "_", "+"); isExact(version) && version[0] == 'v' {
			prefixed = append(prefixed, version)
		} else if isExact(version) {
			plain = append(plain, version)
		}
	}
	if len(plain) == 0 {
		return prefixed
	}
	return plain
}

func holdsChart(image v1.Image) bool {
	manifest, err := image.Manifest()
	return err == nil && slices.ContainsFunc(manifest.Layers, func(layer v1.Descriptor) bool { return layer.MediaType == helmContent })
}

func pullLayer(reference name.Reference, options ...remote.Option) ([]byte, error) {
	image, err := remote.Image(reference, options...)
	if err != nil {
		return nil, err
	}
	return contentOf(image)
}

func contentOf(image v1.Image) ([]byte, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool {
		return layer.MediaType == fluxContent || layer.MediaType == helmContent
	})
	if at < 0 && len(manifest.Layers) != 1 {
		return nil, errNoLayer
	}
	layer, err := image.LayerByDigest(manifest.Layers[max(at, 0)].Digest)
	if err != nil {
		return nil, err
	}
	reader, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	return ReadLimited("the download was cut short", reader)
}
