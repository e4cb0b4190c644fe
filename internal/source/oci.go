package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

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
func pull(ctx context.Context, source config.Source, address string) ([]byte, error) {
	reference, err := name.ParseReference(tagOf(strings.TrimPrefix(address, ociScheme)))
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid address; use oci://REGISTRY/NAME:TAG, and docker login for credentials",
			Name(address))
	}
	roundTripper, err := newTransport(source)
	if err != nil {
		return nil, err
	}
	login, err := authn.Resolve(ctx, authn.NewMultiKeychain(helmKeychain{}, dockerKeychain{}), reference.Context())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(address), err)
	}
	options := []remote.Option{remote.WithContext(ctx), remote.WithTransport(roundTripper), remote.WithAuth(login)}
	var content []byte
	if hasTag(address) {
		content, err = pullLayer(reference, options...)
	} else {
		content, err = pullVersion(reference.Context(), source.Version, options)
	}
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return nil, statusError(Name(address), refusal.StatusCode)
	} else if _, unmatched := errors.AsType[versionError](err); unmatched || errors.Is(err, errNoLayer) {
		return nil, fmt.Errorf("%s: %w", Name(address), err)
	} else if err != nil {
		return nil, downloadError(ctx, Name(address), err)
	}
	return content, nil
}

var errNoLayer = errors.New("the artifact has no single layer of manifests; push one with flux push artifact or helm push")

// versionError means that a registry answers, and lacks the version.
type versionError struct{ error }

// pullVersion pulls a version without a list of tags where it can: an exact one by its tag, and none as latest.
func pullVersion(repository name.Repository, version string, options []remote.Option) ([]byte, error) {
	if _, exact := exactVersion(version); exact || version == "" {
		content, err := pullLayer(repository.Tag(cmp.Or(tagOf(version), name.DefaultTag)), options...)
		if refusal, ok := errors.AsType[*transport.Error](err); !ok || refusal.StatusCode != http.StatusNotFound {
			return content, err
		}
	}
	tags, err := remote.List(repository, options...)
	if err != nil {
		return nil, err
	}
	for i, tag := range tags {
		tags[i] = strings.ReplaceAll(tag, "_", "+")
	}
	if version, err = pickVersion("it", tags, version); err != nil {
		return nil, versionError{err}
	}
	return pullLayer(repository.Tag(tagOf(version)), options...)
}

func pullLayer(reference name.Reference, options ...remote.Option) ([]byte, error) {
	image, err := remote.Image(reference, options...)
	if err != nil {
		return nil, err
	}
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
