package apply

import (
	"github.com/staged-installer/installer/internal/plan"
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

// ChangeOf describes a step.
func ChangeOf(stage plan.StageName, step plan.Step) Change {
	return Change{Stage: stage, Action: step.Action, Object: step.Object.String(), Reason: step.Reason}
}
