// Package apply runs the steps of a plan.
package apply

import (
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// EventKind says what an event tells of.
type EventKind int

// The kinds of events.
const (
	Done    EventKind = iota // a step was carried out
	Waiting                  // Subject is awaited; Text says for what
	Awaited                  // the wait for Subject is over
	Notice                   // something worth knowing
)

// Event is one piece of progress.
type Event struct {
	Kind    EventKind
	Release string
	Stage   plan.StageName
	Action  plan.Action
	Subject string
	Text    string
}

// Change is a step that was carried out.
type Change struct {
	Stage  plan.StageName `json:"stage"`
	Action plan.Action    `json:"action"`
	Object string         `json:"object"`
	Reason string         `json:"reason"`
}

// WebhookStatus is what is known of one webhook, conversion webhook or APIService.
type WebhookStatus struct {
	Name   string        `json:"name"`
	Object string        `json:"object"`
	State  webhook.State `json:"state"`
	Proof  webhook.Proof `json:"proof,omitempty"`
	Detail string        `json:"detail,omitempty"`
}
