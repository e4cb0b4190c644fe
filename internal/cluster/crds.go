package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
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
		for _, o := range r.outlines(ctx, r.Release) {
			ref := object.RefOf(o.crd)
			if live := withSchemas(o, shipped[ref], r.Inventory[ref].Stored); live != nil {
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

// outline is a CRD without its schemas, and the digest of its versions with them.
type outline struct {
	crd      *object.Object
	versions string
}

// outlines returns a release's CRDs without their schemas. The server decodes every CRD for each list, so releases share one.
// After an error it returns none: the ordinary read that follows retries, and names the cause.
func (c *Client) outlines(ctx context.Context, release string) []outline {
	releases := []string{release}
	if c.reads.HaveLasted() && slices.Contains(c.reads.releases, release) {
		releases = c.reads.releases
	}
	selector := object.ReleaseLabel + " in (" + strings.Join(releases, ",") + ")"
	all, _ := Shared(ctx, c, "outlines "+selector, func() ([]outline, error) {
		outlines, _ := c.listOutlines(ctx, &metav1.ListOptions{LabelSelector: selector})
		return outlines, nil
	})
	return slices.DeleteFunc(slices.Clone(all), func(o outline) bool { return object.ReleaseOf(o.crd) != release })
}

// Outlines returns all CRDs of the cluster without their schemas.
func (c *Client) Outlines(ctx context.Context) (all []*object.Object, err error) {
	const crdsPerPage = 100
	for options := (metav1.ListOptions{Limit: crdsPerPage}); ; {
		page, err := Fetch(ctx, c, func() ([]outline, error) { return c.listOutlines(ctx, &options) })
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", CRDs.GroupResource(), err)
		}
		for _, o := range page {
			all = append(all, o.crd)
		}
		if options.Continue == "" {
			return all, nil
		}
	}
}

// listOutlines uses the typed client, which asks for protobuf. It sets options for the next page.
func (c *Client) listOutlines(ctx context.Context, options *metav1.ListOptions) (outlines []outline, err error) {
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
	for _, item := range list.Items {
		versions := crd.DigestOfVersions(&item)
		item.SetGroupVersionKind(CRDs.GroupVersion().WithKind(CRDs.Kind))
		for i := range item.Spec.Versions {
			item.Spec.Versions[i].Schema = nil
		}
		if fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&item); err == nil {
			outlines = append(outlines, outline{&object.Object{Object: fields}, versions})
		}
	}
	return outlines, nil
}

// withSchemas completes an outline from the CRD that was applied. It returns nil unless its versions are still as they were stored then.
func withSchemas(o outline, applied *object.Object, stored record.Stored) *object.Object {
	if applied == nil || stored.Versions == "" || stored.Versions != o.versions {
		return nil
	}
	live := o.crd.DeepCopy()
	object.Set(live.Object, object.Value(applied.Object, "spec", "versions"), "spec", "versions")
	return live
}
