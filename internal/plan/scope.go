package plan

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Scope is what probes are made of. A plan cannot hold the probes themselves,
// because many webhooks get their rules only from their running pod.
type Scope struct {
	webhook.Admission
	// Existing holds the names and labels of the release's objects.
	Existing []*object.Object `json:"existing,omitempty"`
	// Samples holds a least valid object for each version of the release's own kinds.
	Samples []*object.Object `json:"samples,omitempty"`
	// ProbeNamespaces are the namespaces that exist, the release's own first.
	ProbeNamespaces []string `json:"probeNamespaces,omitempty"`
}
