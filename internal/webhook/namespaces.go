package webhook

import "k8s.io/apimachinery/pkg/labels"

// SelectsNamespace reports whether the webhook looks into a namespace with these labels. Unlike Guards,
// it can be asked before the webhook's server has written the rules.
func (w Webhook) SelectsNamespace(set labels.Set) bool { return selects(w.Spec.NamespaceSelector, set) }
