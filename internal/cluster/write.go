package cluster

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/object"
)

// Each write below is one request. Its caller decides on retries, since a failed one may need an exemption first.

// Apply sends a server-side apply that takes the object's fields from their other owners.
func (c *Client) Apply(
	ctx context.Context, resource object.Resource, o *object.Object, manager string,
) (*object.Object, error) {
	options := metav1.ApplyOptions{FieldManager: manager, Force: true}
	return c.In(resource, o.GetNamespace()).Apply(ctx, o.GetName(), o, options)
}

// TryApply is Apply as a dry-run.
func (c *Client) TryApply(ctx context.Context, resource object.Resource, o *object.Object, manager string) (*object.Object, error) {
	options := metav1.ApplyOptions{FieldManager: manager, Force: true, DryRun: DryRun}
	return c.In(resource, o.GetNamespace()).Apply(ctx, o.GetName(), o, options)
}

// TryCreate sends a create as a dry-run. Like an apply, it refuses unknown fields.
func (c *Client) TryCreate(ctx context.Context, resource object.Resource, o *object.Object, manager string) (*object.Object, error) {
	options := metav1.CreateOptions{FieldManager: manager, DryRun: DryRun, FieldValidation: metav1.FieldValidationStrict}
	return c.In(resource, o.GetNamespace()).Create(ctx, o, options)
}

// Patch sends a merge patch.
func (c *Client) Patch(
	ctx context.Context, resource object.Resource, ref object.Ref, patch []byte, manager string, subresource ...string,
) error {
	options := metav1.PatchOptions{FieldManager: manager}
	_, err := c.In(resource, ref.Namespace).Patch(ctx, ref.Name, types.MergePatchType, patch, options, subresource...)
	return err
}

// SetManagedFields replaces the managedFields of an object, unless that has changed since it was read.
func (c *Client) SetManagedFields(
	ctx context.Context, resource object.Resource, live *object.Object, entries []metav1.ManagedFieldsEntry, manager string,
) (*object.Object, error) {
	type metadata struct {
		ResourceVersion string                      `json:"resourceVersion"`
		ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {live.GetResourceVersion(), entries}})
	if err != nil {
		return nil, NoRetry(err)
	}
	options := metav1.PatchOptions{FieldManager: manager}
	return c.In(resource, live.GetNamespace()).Patch(ctx, live.GetName(), types.MergePatchType, patch, options)
}
