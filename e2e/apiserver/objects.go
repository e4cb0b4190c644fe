package apiserver

import (
	"encoding/base64"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Object parses YAML in which NAME stands for the test's name.
func (e *Env) Object(text string) *unstructured.Unstructured {
	e.Helper()
	o := &unstructured.Unstructured{}
	e.Check(yaml.Unmarshal([]byte(strings.ReplaceAll(text, "NAME", e.Name)), o))
	return o
}

// Create stores what Object parses, status included, and returns it as it is stored.
func (e *Env) Create(text string) *unstructured.Unstructured {
	e.Helper()
	o := e.Object(text)
	status, hasStatus := o.Object["status"]
	e.Check(e.Client.Create(e.Context(), o, client.FieldOwner("test")))
	if hasStatus {
		o.Object["status"] = status
		e.Check(e.Client.Status().Update(e.Context(), o))
	}
	return o
}

// Live reads an object anew. It returns nil if there is none.
func (e *Env) Live(o *unstructured.Unstructured) *unstructured.Unstructured {
	e.Helper()
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(o.GroupVersionKind())
	if err := e.Client.Get(e.Context(), client.ObjectKeyFromObject(o), live); err != nil {
		e.Check(client.IgnoreNotFound(err))
		return nil
	}
	return live
}

// Guard returns a configuration for Object. Its webhook NAME.guard.test fails closed,
// and calls the server for each write to a ConfigMap in the test's namespace.
func (h *Webhook) Guard() string {
	return `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAME}
webhooks:
- name: NAME.guard.test
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 10
  clientConfig:
    service: {namespace: ` + h.service.Namespace + `, name: ` + h.service.Name + `}
    caBundle: ` + base64.StdEncoding.EncodeToString(h.CA) + `
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]
`
}

// Guards is Guard with that many webhooks.
func (h *Webhook) Guards(count int) string {
	configuration, entry, _ := strings.Cut(h.Guard(), "- name: NAME")
	for n := range count {
		configuration += fmt.Sprint("- name: n", n, entry)
	}
	return configuration
}

// Service returns the Service that leads to the server, for Object.
func (h *Webhook) Service() string {
	return `{apiVersion: v1, kind: Service, metadata: {namespace: ` + h.service.Namespace + `, name: ` + h.service.Name + `},
		spec: {selector: {app: server}, ports: [{port: 443}]}}`
}
