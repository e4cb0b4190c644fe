package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

var (
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	secrets    = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	crds       = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	validating = schema.GroupVersionResource{Group: "admissionregistration.k8s.io", Version: "v1", Resource: "validatingwebhookconfigurations"}
	mutating   = validating.GroupVersion().WithResource("mutatingwebhookconfigurations")
)

// configuration is a webhook configuration that the program looks after, and the resource that it guards.
type configuration struct {
	resource    schema.GroupVersionResource
	name        string
	group, kind string
}

func (p *program) configurations() []configuration {
	all := []configuration{
		{validating, "config." + p.group(), "", "configmaps/*"},
		{validating, "widgets." + p.group(), p.group(), "widgets"},
		{mutating, "defaults." + p.group(), p.group(), "widgets"},
	}
	if slices.Contains(p.registers, "runtime") {
		all = append(all, configuration{validating, "runtime." + p.group(), p.group(), "widgets"})
	}
	return all
}

func (p *program) widgets() dynamic.NamespaceableResourceInterface {
	return p.client.Resource(schema.GroupVersionResource{Group: p.group(), Version: "v1", Resource: "widgets"})
}

func (p *program) reconcileForEver(ctx context.Context) {
	changed := make(chan struct{}, 1)
	watch := func(objects dynamic.ResourceInterface, selector string) {
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			if watcher, err := objects.Watch(ctx, metav1.ListOptions{FieldSelector: selector}); err == nil {
				for range watcher.ResultChan() {
					select {
					case changed <- struct{}{}:
					default:
					}
				}
			}
		}, time.Second)
	}
	watch(p.client.Resource(secrets).Namespace(p.release), "metadata.name="+secretName)
	watch(p.client.Resource(configMaps).Namespace(p.release), "metadata.name=settings")
	watch(p.client.Resource(crds), "metadata.name=widgets."+p.group())
	watch(p.widgets(), "")
	for _, c := range p.configurations() {
		watch(p.client.Resource(c.resource), "metadata.name="+c.name)
	}
	for {
		var retry <-chan time.Time
		if err := p.reconcile(ctx); err != nil {
			slog.Error("reconcile error", "cause", err)
			retry = time.After(500 * time.Millisecond)
		}
		select {
		case <-changed:
		case <-retry:
		}
	}
}

func (p *program) reconcile(ctx context.Context) error {
	if p.hang == "without-settings" {
		if _, err := p.client.Resource(configMaps).Namespace(p.release).Get(ctx, "settings", metav1.GetOptions{}); apierrors.IsNotFound(err) {
			p.hung.Store(true)
		}
	}
	ca, err := p.loadCertificate(ctx)
	if err != nil {
		return err
	}
	return errors.Join(p.defineGadgets(ctx), p.register(ctx), p.fillConfigurations(ctx, ca), p.fillConversion(ctx, ca), p.finalize(ctx))
}

func (p *program) defineGadgets(ctx context.Context) error {
	if !p.definesGadgets {
		return nil
	}
	return p.apply(ctx, crds, fmt.Sprintf(gadgets, p.release))
}

func (p *program) apply(ctx context.Context, resource schema.GroupVersionResource, manifest string) error {
	o := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), o); err != nil {
		return err
	}
	_, err := p.client.Resource(resource).Apply(ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: "webhook", Force: true})
	return err
}

const gadgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.%[1]s.test}
spec:
  group: %[1]s.test
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`

// edit updates an object if change alters it. One that does not exist is left so.
func edit(ctx context.Context, objects dynamic.ResourceInterface, name string, change func(map[string]any)) error {
	live, err := objects.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	changed := live.DeepCopy()
	if change(changed.Object); !reflect.DeepEqual(live, changed) {
		_, err = objects.Update(ctx, changed, metav1.UpdateOptions{})
	}
	return err
}

func (p *program) fillConfigurations(ctx context.Context, ca []byte) (err error) {
	for _, c := range p.configurations() {
		err = errors.Join(err, edit(ctx, p.client.Resource(c.resource), c.name, func(fields map[string]any) {
			webhooks, _ := fields["webhooks"].([]any)
			for _, entry := range webhooks {
				webhook, _ := entry.(map[string]any)
				_ = unstructured.SetNestedField(webhook, base64.StdEncoding.EncodeToString(ca), "clientConfig", "caBundle")
				if !p.shippedRules && webhook["name"] == c.name {
					webhook["rules"] = []any{map[string]any{
						"apiGroups": []any{c.group}, "apiVersions": []any{"*"}, "resources": []any{c.kind},
						"operations": []any{"CREATE", "UPDATE"}, "scope": "*",
					}}
				}
			}
		}))
	}
	return err
}

func (p *program) fillConversion(ctx context.Context, ca []byte) error {
	return edit(ctx, p.client.Resource(crds), "widgets."+p.group(), func(fields map[string]any) {
		if strategy, _, _ := unstructured.NestedString(fields, "spec", "conversion", "strategy"); strategy == "Webhook" {
			_ = unstructured.SetNestedField(fields, base64.StdEncoding.EncodeToString(ca), "spec", "conversion", "webhook", "clientConfig", "caBundle")
		}
	})
}

// finalize is the controller part: a Widget with its finalizer can go only while the program runs.
func (p *program) finalize(ctx context.Context) error {
	widgets, err := p.widgets().List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, widget := range widgets.Items {
		if widget.GetDeletionTimestamp() != nil && reflect.DeepEqual(widget.GetFinalizers(), []string{p.group() + "/cleanup"}) {
			widget.SetFinalizers(nil)
			_, updateErr := p.widgets().Namespace(widget.GetNamespace()).Update(ctx, &widget, metav1.UpdateOptions{})
			err = errors.Join(err, updateErr)
		}
	}
	return err
}
