package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// StoresAs reports whether the API server has loaded a CRD whose storage version is the resource's.
// Only the discovery document of one version tells; the aggregated one lacks the hash.
func (c *Client) StoresAs(ctx context.Context, resource object.Resource) (bool, error) {
	var list metav1.APIResourceList
	err := c.Retry(ctx, func() error {
		return c.Typed.RESTClient().Get().AbsPath("/apis", resource.Group, resource.Version).Do(ctx).Into(&list)
	})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return slices.ContainsFunc(list.APIResources, func(served metav1.APIResource) bool {
		return served.Name == resource.Resource && served.StorageVersionHash == storageVersionHash(resource)
	}), err
}

// storageVersionHash repeats the function of k8s.io/apiserver, whose package would link much of a server.
func storageVersionHash(resource object.Resource) string {
	sum := sha256.Sum256([]byte(resource.Group + "/" + resource.Version + "/" + resource.Kind))
	return base64.StdEncoding.EncodeToString(sum[:8])
}
