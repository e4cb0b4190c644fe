// Package cluster holds the clients. It reads a snapshot, watches, retries, and gathers what explains a long wait.
package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/staged-installer/installer/internal/object"
)

// Parallelism bounds the requests that one stage has in flight.
const Parallelism = 32

// DryRun is the value of a request's dryRun option.
var DryRun = []string{metav1.DryRunAll}

// Client is a connection to one cluster.
type Client struct {
	Config   *rest.Config
	HTTP     *http.Client
	Typed    *kubernetes.Clientset
	Dynamic  *dynamic.DynamicClient
	Metadata metadata.Interface
	// Inside means that this process runs in the cluster, and so may reach pods by their addresses.
	Inside bool
	// Trouble is told of each error that is retried, and of nil once the retry is over.
	Trouble func(error)

	watches *watches
	// reads is nil unless the client is a result of Sharing.
	reads *Reads
}

// New makes a client. It sends no request.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	// The server's 429s set the pace; the client's own limit would be 5 requests a second.
	config.QPS = -1
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	client := &Client{Config: config, HTTP: httpClient, Trouble: func(error) {}, watches: &watches{running: map[Scope]*sharedWatch{}}}
	if client.Typed, err = kubernetes.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if client.Dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	client.Metadata, err = metadata.NewForConfigAndClient(config, httpClient)
	return client, err
}

// In returns the client for a resource in a namespace, or in all of them for "".
func (c *Client) In(resource object.Resource, namespace string) dynamic.ResourceInterface {
	return c.Dynamic.Resource(resource.GroupVersionResource).Namespace(namespace)
}

// Get returns an object, or nil if it does not exist.
func (c *Client) Get(ctx context.Context, resource object.Resource, ref object.Ref) (*object.Object, error) {
	live, err := Fetch(ctx, c, func() (*object.Object, error) {
		return c.In(resource, ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	return live, nil
}

// pageSize bounds the memory that one reply takes.
const pageSize = 500

// EachPage calls visit with each page of a list. A kind that is no longer served has no objects.
func (c *Client) EachPage(ctx context.Context, resource object.Resource, namespace, selector string, visit func([]*object.Object) error) error {
	options := metav1.ListOptions{LabelSelector: selector, Limit: pageSize}
	for {
		page, err := Fetch(ctx, c, func() ([]*object.Object, error) { return c.nextPage(ctx, resource, namespace, &options) })
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		if err := visit(page); err != nil || options.Continue == "" {
			return err
		}
	}
}

// nextPage reads a page, and sets options for the one after it. The dynamic client would parse the reply four times.
func (c *Client) nextPage(ctx context.Context, resource object.Resource, namespace string, options *metav1.ListOptions) ([]*object.Object, error) {
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	reply := c.Typed.CoreV1().RESTClient().Get().AbsPath(root, resource.Group, resource.Version).
		NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).
		VersionedParams(options, scheme.ParameterCodec).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	if err := reply.Error(); err != nil {
		return nil, resumeExpired(err, options)
	}
	var list struct {
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []map[string]any `json:"items"`
	}
	body, _ := reply.Raw()
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, err
	}
	options.Continue = list.Metadata.Continue
	page := make([]*object.Object, len(list.Items))
	for i, fields := range list.Items {
		page[i] = &object.Object{Object: fields}
		page[i].SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	}
	return page, nil
}

// resumeExpired takes the token that the server offers when a slow list outlives its snapshot.
func resumeExpired(err error, options *metav1.ListOptions) error {
	if status, ok := err.(apierrors.APIStatus); ok && apierrors.IsResourceExpired(err) {
		options.Continue = status.Status().Continue
	}
	return err
}

// List returns the objects that a label selector picks.
func (c *Client) List(ctx context.Context, resource object.Resource, namespace, selector string) ([]*object.Object, error) {
	objects, err := Shared(ctx, c, fmt.Sprintln(resource, namespace, selector), func() (all []*object.Object, err error) {
		err = c.EachPage(ctx, resource, namespace, selector, func(page []*object.Object) error {
			all = append(all, page...)
			return nil
		})
		return all, err
	})
	return slices.Clone(objects), err
}

// ListMetadata returns objects that hold only their metadata, with the names of their field managers.
func (c *Client) ListMetadata(ctx context.Context, resource object.Resource, namespace, selector string) ([]*object.Object, error) {
	var all []*object.Object
	for options := (metav1.ListOptions{LabelSelector: selector, Limit: 4 * pageSize}); ; {
		list, err := Fetch(ctx, c, func() (*metav1.PartialObjectMetadataList, error) {
			list, err := c.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
			return list, resumeExpired(err, &options)
		})
		if apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		for _, item := range list.Items {
			all = append(all, fromMetadata(resource, &item))
		}
		if options.Continue = list.Continue; options.Continue == "" {
			return all, nil
		}
	}
}

func fromMetadata(resource object.Resource, item *metav1.PartialObjectMetadata) *object.Object {
	o := &object.Object{}
	o.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
	o.SetNamespace(item.Namespace)
	o.SetName(item.Name)
	o.SetUID(item.UID)
	o.SetGeneration(item.Generation)
	o.SetLabels(item.Labels)
	o.SetOwnerReferences(item.OwnerReferences)
	o.SetFinalizers(item.Finalizers)
	o.SetDeletionTimestamp(item.DeletionTimestamp)
	// That annotation repeats the whole object, and so do the field sets.
	delete(item.Annotations, corev1.LastAppliedConfigAnnotation)
	o.SetAnnotations(item.Annotations)
	for n := range item.ManagedFields {
		item.ManagedFields[n].FieldsV1 = metav1.NewFieldsV1("{}")
	}
	o.SetManagedFields(item.ManagedFields)
	return o
}

// User returns who the API server takes the installer for. It does not wait for a silent webhook.
func (c *Client) User(ctx context.Context) (authenticationv1.UserInfo, error) {
	review, err := Ask(ctx, c, func() (*authenticationv1.SelfSubjectReview, error) {
		return c.Typed.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	})
	if err != nil {
		return authenticationv1.UserInfo{}, fmt.Errorf("asking who the installer is: %w", err)
	}
	return review.Status.UserInfo, nil
}
