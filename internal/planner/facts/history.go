package facts

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// History is what the records say.
type History struct {
	// SecretsTraced means that the installed revision says which of its fields are secret.
	SecretsTraced bool
	// Charts is what the last revisions keep of a chart.
	Charts []object.Chart
	// TriedCharts is the same of the revisions that have not succeeded since.
	TriedCharts []object.Chart
	Inventory   map[object.Ref]record.Entry
	// Installed is the digest of the last revision that succeeded, or "".
	Installed string
	// InstalledRules is that revision's RulesDigest.
	InstalledRules string
	// Attempted is the digest of the newest revision, whatever its outcome.
	Attempted string
	// Hooks is the last run of hooks, or nil.
	Hooks  *record.HookRun
	Proofs record.Proofs
	// Registered holds the webhooks that the release's pods had registered when they were last proven.
	Registered []record.Webhook
	// Answered holds the fail-closed webhooks that answered before a run that did not succeed.
	Answered []record.Webhook
	// Previous holds the installed revision's objects.
	Previous map[object.Ref]*object.Object
	// Tried holds the objects of the revisions that have not succeeded since.
	Tried map[object.Ref][]*object.Object
	// Guessed means that the user may not read the record, and that GuessHistory has made this.
	Guessed bool
	// Unsettled means that the last pass failed or was killed.
	Unsettled bool
	// Killed means that it never recorded its end.
	Killed bool
	// UninstallBegun means that an uninstall has deleted a part of the release.
	UninstallBegun bool
	// TornDown is the digest of the revision for which a teardown has finished.
	TornDown string
	// Carried holds hand edits that were saved before their objects were deleted.
	Carried []record.Edit
	// Unchecked lists writes that passed under an exemption, and that no webhook has checked.
	Unchecked []object.Ref
	// Unproven lists webhook configurations whose change has not been seen to work.
	Unproven []object.Ref
	// FailedUpgrades are the releases, this one or others, whose newest revision has failed while an earlier one is in force.
	FailedUpgrades []string
	// Leaving are the releases that the same command uninstalls before this one.
	Leaving []string
	// UsedElsewhere names another release that uses an object, or with an empty name a kind.
	UsedElsewhere map[object.Ref]string
}

// IsEmpty reports whether this installer has never applied the release.
func (h History) IsEmpty() bool { return len(h.Inventory) == 0 }
