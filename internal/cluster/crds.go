package cluster

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// readCRDs spares both sides the JSON of schemas, which are most of a release's bytes, if the release
// changes none of its CRDs. One that someone else has changed is still read whole.
func (r *reader) readCRDs(ctx context.Context, resource plan.Resource, refs []object.Ref) error {
	shipped := map[object.Ref]*object.Object{}
	for _, d := range r.Desired {
		if entry := r.Inventory[d.Ref]; d.Ref.Is(object.CRD) && entry.Digest == d.Digest && !entry.Pending && len(d.Rules.Ignored) == 0 {
			shipped[d.Ref] = d.Object
		}
	}
	if len(shipped) == len(refs) && r.Query.Outlines != nil {
		for _, crd := range r.Query.Outlines(ctx) {
			ref := object.RefOf(crd)
			if live := withSchemas(crd, shipped[ref], object.Manager(r.Release)); live != nil {
				r.keep(live)
				delete(shipped, ref)
			}
		}
		if refs = object.SortedRefs(shipped); len(refs) == 0 {
			return nil
		}
	}
	return r.readKind(ctx, resource, refs)
}

// Outlines returns a release's CRDs without their schemas. After an error it returns none:
// the ordinary read that follows retries, and names the cause.
func (c *Client) Outlines(ctx context.Context, release string) []*object.Object {
	reply, err := c.Typed.CoreV1().RESTClient().Get().AbsPath("/apis", CRDs.Group, CRDs.Version).Resource(CRDs.Resource).
		Param("labelSelector", labels.Set{object.ReleaseLabel: release}.String()).
		SetHeader("Accept", runtime.ContentTypeProtobuf).DoRaw(ctx)
	var envelope runtime.Unknown
	var list apiextensionsv1.CustomResourceDefinitionList
	if err != nil || envelope.Unmarshal(bytes.TrimPrefix(reply, []byte("k8s\x00"))) != nil || list.Unmarshal(withoutField(envelope.Raw, schemaField)) != nil {
		return nil
	}
	var outlines []*object.Object
	for _, crd := range list.Items {
		crd.SetGroupVersionKind(CRDs.GroupVersion().WithKind(CRDs.Kind))
		if fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd); err == nil {
			outlines = append(outlines, &object.Object{Object: fields})
		}
	}
	return outlines
}

// schemaField is items.spec.versions.schema, by the field numbers of apiextensions.k8s.io/v1.
var schemaField = []protowire.Number{2, 2, 7, 4}

// withoutField cuts a nested field out of a protobuf message. What is malformed is left for the decoder to refuse.
func withoutField(message []byte, path []protowire.Number) (kept []byte) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		switch {
		case size < 0:
			return append(kept, message...)
		case number != path[0] || kind != protowire.BytesType:
			kept = append(kept, message[:size]...)
		case len(path) > 1:
			nested, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), withoutField(nested, path[1:]))
		}
		message = message[size:]
	}
	return kept
}

// withSchemas completes an outline from the CRD that was applied, or returns nil if that may no longer be what is live.
// The server keeps versions as one value, so whoever changes a schema takes them from their manager.
func withSchemas(outline, applied *object.Object, manager string) *object.Object {
	if applied == nil {
		return nil
	}
	// A controller rightly owns parts of the conversion, which the outline has in full.
	sent, spec := &object.Object{Object: maps.Clone(applied.Object)}, maps.Clone(object.Map(applied.Object, "spec"))
	delete(spec, "conversion")
	sent.Object["spec"] = spec
	live, shipped := object.Maps(outline.Object, "spec", "versions"), object.Maps(spec, "versions")
	sameName := func(a, b map[string]any) bool { return object.String(a, "name") == object.String(b, "name") }
	if len(object.Drift(sent, outline, manager)) > 0 || !slices.EqualFunc(live, shipped, sameName) {
		return nil
	}
	for i, version := range live {
		version["schema"] = shipped[i]["schema"]
	}
	return outline
}
