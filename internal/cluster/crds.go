package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/object"
)

// readCRDs spares both sides the JSON of schemas, which are most of a release's bytes, if the release
// changes none of its CRDs. One that someone else has changed is still read whole.
func (r *reader) readCRDs(ctx context.Context, resource object.Resource, refs []object.Ref) error {
	shipped := map[object.Ref]*object.Object{}
	for _, d := range r.Desired {
		entry := r.Inventory[d.Ref]
		if d.Ref.Is(object.CRD) && entry.Digest == d.Digest && !entry.Pending && len(d.Rules.Ignored) == 0 {
			shipped[d.Ref] = d.Object
		}
	}
	if len(shipped) == len(refs) {
		for _, crd := range r.outlines(ctx, r.Release) {
			ref := object.RefOf(crd)
			if live := withSchemas(crd.DeepCopy(), shipped[ref], object.Manager(r.Release)); live != nil {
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

// outlines returns a release's CRDs without their schemas.
// After an error it returns none: the ordinary read that follows retries, and names the cause.
func (c *Client) outlines(ctx context.Context, release string) []*object.Object {
	outlines, _ := Shared(ctx, c, "outlines "+release, func() ([]*object.Object, error) {
		outlines, _ := c.listOutlines(ctx, &metav1.ListOptions{LabelSelector: labels.Set{object.ReleaseLabel: release}.String()})
		return outlines, nil
	})
	return outlines
}

// Outlines returns all CRDs of the cluster without their schemas.
func (c *Client) Outlines(ctx context.Context) (all []*object.Object, err error) {
	const crdsPerPage = 100
	for options := (metav1.ListOptions{Limit: crdsPerPage}); ; {
		page, err := Fetch(ctx, c, func() ([]*object.Object, error) { return c.listOutlines(ctx, &options) })
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", CRDs.GroupResource(), err)
		} else if all = append(all, page...); options.Continue == "" {
			return all, nil
		}
	}
}

// listOutlines uses the typed client, which asks for protobuf. It sets options for the next page.
func (c *Client) listOutlines(ctx context.Context, options *metav1.ListOptions) (outlines []*object.Object, err error) {
	config := rest.CopyConfig(c.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := apiextensionsclient.NewForConfigAndClient(config, c.HTTP)
	if err != nil {
		return nil, NoRetry(err)
	}
	list, err := client.CustomResourceDefinitions().List(ctx, *options)
	if err != nil {
		return nil, resumeExpired(err, options)
	}
	options.Continue = list.Continue
	for _, crd := range list.Items {
		crd.SetGroupVersionKind(CRDs.GroupVersion().WithKind(CRDs.Kind))
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Schema = nil
		}
		if fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd); err == nil {
			outlines = append(outlines, &object.Object{Object: fields})
		}
	}
	return outlines, nil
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
