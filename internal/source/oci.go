package source

import (
	"context"
	"errors"
	"fmt"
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
)

// pull returns an artifact's content layer, as flux push artifact writes it.
func pull(ctx context.Context, source config.Source, address string) ([]byte, error) {
	reference, err := name.ParseReference(strings.TrimPrefix(address, ociScheme))
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid address; use oci://REGISTRY/NAME:TAG, and docker login for credentials",
			Name(address))
	}
	roundTripper, err := newTransport(source)
	if err != nil {
		return nil, err
	}
	content, err := pullLayer(reference,
		remote.WithContext(ctx), remote.WithTransport(roundTripper), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return nil, statusError(Name(address), refusal.StatusCode)
	} else if errors.Is(err, errNoLayer) {
		return nil, fmt.Errorf("%s: %w", Name(address), err)
	} else if err != nil {
		return nil, downloadError(ctx, Name(address), err)
	}
	return content, nil
}

var errNoLayer = errors.New("the artifact has no single layer of manifests; push one with flux push artifact")

func pullLayer(reference name.Reference, options ...remote.Option) ([]byte, error) {
	image, err := remote.Image(reference, options...)
	if err != nil {
		return nil, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool { return layer.MediaType == fluxContent })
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
