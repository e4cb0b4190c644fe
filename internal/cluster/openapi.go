package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Schemas returns the OpenAPI schemas that the cluster publishes for an API version, by their names.
func (c *Client) Schemas(ctx context.Context, version schema.GroupVersion) (map[string]*spec.Schema, error) {
	root := "/openapi/v3/apis"
	if version.Group == "" {
		root = "/openapi/v3/api"
	}
	body, err := Fetch(ctx, c, func() ([]byte, error) {
		return c.Typed.CoreV1().RESTClient().Get().AbsPath(root, version.String()).SetHeader("Accept", "application/json").DoRaw(ctx)
	})
	var document struct {
		Components struct{ Schemas map[string]*spec.Schema }
	}
	if err == nil {
		err = json.Unmarshal(body, &document)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the schemas of %s: %w", version, err)
	}
	return document.Components.Schemas, nil
}
