package plan

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Record is what a later run needs to know if this one is killed. It is stored before the first step.
type Record struct {
	// Revision is nil for a run that makes none.
	Revision *Revision `json:"revision,omitempty"`
	// Inventory holds the entries that are added or changed.
	Inventory []record.Entry `json:"inventory,omitempty"`
	Forget    []object.Ref   `json:"forget,omitempty"`
	// Carried holds the hand edits of objects that are about to be deleted.
	Carried []record.Edit `json:"carried,omitempty"`
	// Hooks is the run of hooks that goes with the revision or the uninstall, or nil.
	Hooks *record.HookRun `json:"hooks,omitempty"`
	// Answered holds the fail-closed webhooks that answer before a revision is applied.
	Answered []record.Webhook `json:"answered,omitempty"`
	// Holders are the other tools that have objects of the revision on their lists.
	Holders []object.Ref `json:"holders,omitempty"`
	// Uninstalls removes the record once the run has succeeded.
	Uninstalls bool `json:"uninstalls,omitempty"`
	// Temporary removes the record once no later run needs it, because the release is another tool's.
	Temporary bool `json:"temporary,omitempty"`
	// Repairs holds the Services of a repair's servers, by which a later search finds a repair that was killed.
	Repairs []object.Ref `json:"repairs,omitempty"`
}

// Revision describes the content that a run applies.
type Revision struct {
	Digest  string `json:"digest"`
	Rules   string `json:"rules,omitempty"`
	Objects int    `json:"objects"`
	// TornDown is the record's field of that name at the start of the run.
	TornDown string `json:"tornDown,omitempty"`
}
