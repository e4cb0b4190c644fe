package record

import (
	"github.com/staged-installer/installer/internal/object"
)

// HookRun is the record of the hooks of one install, upgrade, rollback or uninstall.
type HookRun struct {
	// Trigger identifies the chart and values, or for manifests the content, for which the hooks run.
	Trigger string           `json:"trigger"`
	Event   object.HookEvent `json:"event,omitempty"`
	// ID starts the mark of the run's objects, by which a later pass knows what a killed one has started.
	ID       string        `json:"id,omitempty"`
	Outcomes []HookOutcome `json:"outcomes,omitempty"`
	// Finished is set once the revision is in force.
	Finished bool `json:"finished,omitempty"`
}

// HookOutcome is how a hook's Job or Pod ended.
type HookOutcome struct {
	Phase     string     `json:"phase"`
	Object    object.Ref `json:"object"`
	Succeeded bool       `json:"succeeded"`
}
