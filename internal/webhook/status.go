package webhook

import "cmp"

// Status is what is known of one admission or conversion webhook.
type Status struct {
	Name   string `json:"name"`
	Object string `json:"object"`
	State  State  `json:"state"`
	Proof  Proof  `json:"proof,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Status describes the webhook, given its answer to a probe.
func (w Webhook) Status(answer Answer) Status {
	if w.Disabled() {
		answer = Answer{Proof: Disabled, Detail: "the config switches it off"}
	}
	return Status{
		Name: w.Name, Object: w.Configuration.String(), State: w.State(), Proof: answer.Proof, Detail: answer.Detail,
	}
}

// Compare orders statuses by the webhook's name and configuration.
func (s Status) Compare(other Status) int {
	return cmp.Or(cmp.Compare(s.Name, other.Name), cmp.Compare(s.Object, other.Object))
}

// Conversion is the Name in the Status of a CRD's conversion webhook, which has none of its own.
const Conversion = "conversion"

// NoServer stands for the answer of a webhook whose Service comes later.
var NoServer = Answer{Proof: Unverified, Detail: "its Service does not exist yet"}
