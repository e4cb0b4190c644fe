// Package webhook knows admission webhooks: which requests they are called for,
// and the match condition that makes one dormant or exempts the installer from it.
package webhook

import (
	"cmp"
	"encoding/base64"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// ID names one webhook of one configuration.
type ID struct {
	Configuration object.Ref
	Name          string
}

// Compare orders webhooks by configuration and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(id.Configuration.Compare(other.Configuration), cmp.Compare(id.Name, other.Name))
}

// Webhook is a mutating or validating webhook. The two have the same fields as far as they matter here.
type Webhook struct {
	ID
	Spec admissionv1.ValidatingWebhook
	// Release is the release whose label the configuration carries, or "".
	Release string
}

// Webhooks returns the webhooks of the configurations. Twins are left out, since they guard nothing.
func Webhooks(configurations ...*object.Object) []Webhook {
	var webhooks []Webhook
	for _, configuration := range configurations {
		if TwinOf(configuration) != "" {
			continue
		}
		for _, entry := range object.Maps(configuration.Object, "webhooks") {
			webhooks = append(webhooks, webhookOf(configuration, entry))
		}
	}
	return webhooks
}

func webhookOf(configuration *object.Object, entry map[string]any) Webhook {
	// A shipped placeholder need not be base64, and must not stop the other fields from being read.
	entry = (&object.Object{Object: entry}).DeepCopy().Object
	if !ValidCA(object.String(entry, "clientConfig", "caBundle")) {
		object.Remove(entry, "clientConfig", "caBundle")
	}
	// What else is malformed, the API server will name when the object is applied.
	spec, _ := object.As[admissionv1.ValidatingWebhook](entry)
	id := ID{Configuration: object.RefOf(configuration), Name: object.String(entry, "name")}
	return Webhook{ID: id, Spec: spec, Release: object.ReleaseOf(configuration)}
}

// Has reports whether a configuration, which may be nil, has the named webhook.
func Has(configuration *object.Object, name string) bool {
	return configuration != nil && object.Named(configuration.Object, name, "webhooks") != nil
}

// Find returns the named webhook of a configuration, which may be nil.
func Find(configuration *object.Object, name string) (Webhook, bool) {
	if !Has(configuration, name) {
		return Webhook{}, false
	}
	return webhookOf(configuration, object.Named(configuration.Object, name, "webhooks")), true
}

// CABundle returns the webhook's caBundle field, or "" if that holds no certificate.
func (w Webhook) CABundle() string {
	return base64.StdEncoding.EncodeToString(w.Spec.ClientConfig.CABundle)
}

// Service returns the Service that the webhook calls. It is false for one that calls a URL.
func (w Webhook) Service() (object.Ref, bool) {
	service := w.Spec.ClientConfig.Service
	if service == nil {
		return object.Ref{}, false
	}
	return object.NewRef(object.Service, service.Namespace, service.Name), true
}

// Is reports whether other is the same webhook, in whatever state.
func (w Webhook) Is(other Webhook) bool { return w.ID == other.ID }

// Calls reports whether the webhook calls the Service.
func (w Webhook) Calls(service object.Ref) bool {
	called, inCluster := w.Service()
	return inCluster && called == service
}

// Blocks reports whether other users' requests fail while the webhook cannot answer.
func (w Webhook) Blocks() bool { return w.InService() && w.FailsClosed() }

// Port returns the Service port that the webhook calls.
func (w Webhook) Port() int32 {
	return ptr.Deref(ptr.Deref(w.Spec.ClientConfig.Service, admissionv1.ServiceReference{}).Port, 443)
}

// Mutating reports whether the webhook may change objects.
func (w Webhook) Mutating() bool { return w.Configuration.Is(object.MutatingWebhooks) }

// FailsClosed reports whether requests are refused while the webhook cannot answer.
func (w Webhook) FailsClosed() bool {
	return ptr.Deref(w.Spec.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
}

// LacksCA reports whether the webhook calls a Service whose certificate nothing vouches for yet.
func (w Webhook) LacksCA() bool {
	return w.Spec.ClientConfig.Service != nil && len(w.Spec.ClientConfig.CABundle) == 0
}

// HasOwnConditions reports whether match conditions besides the gate decide if the webhook is called.
func (w Webhook) HasOwnConditions() bool {
	return slices.ContainsFunc(w.Spec.MatchConditions, func(c admissionv1.MatchCondition) bool { return c.Name != Name })
}
