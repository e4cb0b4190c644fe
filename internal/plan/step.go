package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Action is what a step does.
type Action string

// The actions that write to the cluster.
const (
	Create   Action = "create"
	Update   Action = "update"
	Adopt    Action = "adopt"    // update, after taking over another tool's field managers
	Recreate Action = "recreate" // delete, then create
	Register Action = "register" // add webhooks, dormant
	Delete   Action = "delete"   // delete, and wait until the object is gone
	Migrate  Action = "migrate"  // rewrite a CRD's objects in a version that stays
	Run      Action = "run"      // start a hook's Job or Pod, and wait until it has succeeded
	Patch    Action = "patch"
	Scale    Action = "scale"
	Leave    Action = "leave"  // take the release's label off an object that stays
	Remove   Action = "remove" // take one webhook out of its configuration
	Trust    Action = "trust"  // add a CA to a webhook's caBundle
	Exempt   Action = "exempt"
	Arm      Action = "arm" // probe a dormant webhook until it answers, then switch it on
	Lift     Action = "lift"
	Twin     Action = "twin"      // create a fail-closed copy of a webhook, probe it, and delete it
	Restart  Action = "restart"   // delete pods of a workload
	PutBack  Action = "put back"  // take back a write; only contingencies have it
	HandBack Action = "hand back" // take the repair's manager out of managedFields; only contingencies have it
	Defer    Action = "defer"     // move a write to the resources stage; only contingencies have it
)

// The actions that write nothing, or only the release's record.
const (
	Wait     Action = "wait"
	Probe    Action = "probe"
	Discover Action = "discover" // prove the webhooks that the release's pods have registered, and record them
	Recheck  Action = "recheck"  // send a write that passed under an exemption through its webhook
	Verify   Action = "verify"
	DryRun   Action = "dry-run"
	Postpone Action = "postpone" // end the run of this plan, and ask for a new one
	NotePods Action = "note pods"
	Mark     Action = "mark"  // note a milestone in the record
	Watch    Action = "watch" // from here on, end the run if a Job fails
	React    Action = "react" // act on the contingencies that have a condition
)

// Writes reports whether the action applies an object of the release.
func (a Action) Writes() bool { return a == Create || a == Update || a == Adopt || a == Recreate }

// Step is one thing that a run does, with all that the executor needs for it.
type Step struct {
	Action Action     `json:"action"`
	Object object.Ref `json:"object,omitzero"`
	Reason string     `json:"reason,omitempty"`
	// Quiet leaves a routine step out of the printed plan. It reads, keeps the record, repeats a write, or acts on contingencies.
	Quiet bool `json:"quiet,omitempty"`

	// Lane and Wave order a stage. Lanes run side by side, a lane's waves in turn, and a wave's steps side by side.
	Lane int `json:"lane,omitempty"`
	Wave int `json:"wave,omitempty"`

	// Resource is where the API server has the object. It is zero for a kind that is not served.
	Resource object.Resource `json:"resource,omitzero"`
	// Manager is the field manager of a patch, if that is not the plan's.
	Manager string `json:"manager,omitempty"`
	// Request is how webhooks see the step, if it changes the content of an object of the release.
	Request *webhook.Request `json:"request,omitempty"`
	// Saw is set on each step that deletes an object, or writes a ConfigMap or Secret.
	Saw *Seen `json:"saw,omitempty"`
	// Confirms is the object's inventory entry once the step is done.
	Confirms *record.Entry `json:"confirms,omitempty"`
	// Forgets takes the object out of the inventory once the step is done.
	Forgets bool `json:"forgets,omitempty"`

	// The rest depends on the action.

	Write        *Write          `json:"write,omitempty"`
	Deletion     *Deletion       `json:"deletion,omitempty"`
	Patch        json.RawMessage `json:"patch,omitempty"`
	Revert       json.RawMessage `json:"revert,omitempty"`
	Gate         *Gate           `json:"gate,omitempty"`
	Wait         *Waiting        `json:"wait,omitempty"`
	Registration *Registration   `json:"registration,omitempty"`
	Migration    *Migration      `json:"migration,omitempty"`
	DryRun       *DryRunWrite    `json:"dryRun,omitempty"`
	Check        *object.Check   `json:"check,omitempty"`
	Hook         *HookStep       `json:"hook,omitempty"`
	Undo         *Undo           `json:"undo,omitempty"`
	Heir         *fields.Manager `json:"heir,omitempty"`
	// Passed makes a re-check cover the objects that others have written under that pass.
	Passed    *webhook.Pass `json:"passed,omitempty"`
	Milestone Milestone     `json:"milestone,omitempty"`
	// On is the condition that a React step looks at.
	On Condition `json:"on,omitempty"`
	// AlsoPending makes a restart cover Pending pods, which wait for a volume that the run brings back.
	AlsoPending bool `json:"alsoPending,omitempty"`
	// Pods makes a restart cover just these pods, which serve a wrong certificate.
	Pods []types.UID `json:"pods,omitempty"`
	// OldRevision makes a restart cover the broken pods that hold up a StatefulSet's rollout.
	OldRevision bool `json:"oldRevision,omitempty"`
	// Always makes a re-check happen even if the write had no exemption.
	Always bool `json:"always,omitempty"`
}

// Write is a server-side apply.
type Write struct {
	// Object is what is sent. A webhook configuration goes through Configuration first.
	Object *object.Object `json:"object"`
	// Origin is the object's place in the source.
	Origin string `json:"origin,omitempty"`
	// Before is a merge patch for a change that server-side apply cannot make.
	Before json.RawMessage `json:"before,omitempty"`
	// TakesOver merges the entries that fields.Owners.ToTakeOver names into the release's.
	TakesOver  bool     `json:"takesOver,omitempty"`
	Adopting   bool     `json:"adopting,omitempty"`
	Installers []string `json:"installers,omitempty"`
	// Edits are hand edits in Object, which get a field manager of their own afterwards.
	Edits []record.Edit `json:"edits,omitempty"`
	// Ignored are the fields of a webhook configuration that keep their live values.
	Ignored []object.Pointer `json:"ignored,omitempty"`
	// TriesUpdate lets a re-create end as an update, if the server accepts that after all.
	TriesUpdate bool `json:"triesUpdate,omitempty"`
	// Deferrable lets the write wait for the new webhook, if the old one denies it.
	Deferrable bool `json:"deferrable,omitempty"`
	// Changed names the fields of a webhook configuration that the release changes, as "webhook field".
	Changed []string `json:"changed,omitempty"`
	// NoDryRun means that no dry-run could foresee the server's answer, so a refusal is a surprise.
	NoDryRun bool `json:"noDryRun,omitempty"`
	// PolicyChanges means that a refusal may come from a policy or quota that the run has just changed.
	PolicyChanges bool `json:"policyChanges,omitempty"`
	// SchemaChanges means that a refusal may come from a schema that a controller is about to change.
	SchemaChanges bool `json:"schemaChanges,omitempty"`
	// Dropped are fields that the release no longer ships, and that no dry-run has seen go. It is a surprise if the server keeps one.
	Dropped []string `json:"dropped,omitempty"`
	// Readdressed are webhooks that someone has pointed at a URL in place of a Service, or the other way round.
	// They get their clientConfig first, since an apply would leave them with both.
	Readdressed []webhook.Webhook `json:"readdressed,omitempty"`
	// HandMade are match conditions that are removed first.
	HandMade []fields.Condition `json:"handMade,omitempty"`
}

// HookStep is what a step on a hook needs besides its Write.
type HookStep struct {
	Phase string `json:"phase"`
	// Mark is the value of HookMark. An object that has it is not written again, and no other is deleted afterwards.
	Mark string `json:"mark"`
	// KeepMark is the keep mark that the hook ships, or "".
	KeepMark string `json:"keepMark,omitempty"`
	// Replaces deletes an object of that name first.
	Replaces bool `json:"replaces,omitempty"`
	// Again replaces a Job or Pod that has succeeded, even if it has the mark.
	Again bool `json:"again,omitempty"`
	// IfItFailed and IfAnotherFailed say for whose failure a contingency holds.
	IfItFailed      bool `json:"ifItFailed,omitempty"`
	IfAnotherFailed bool `json:"ifAnotherFailed,omitempty"`
}

// Deletion names exactly the object that was read.
type Deletion struct {
	Purpose     safety.Purpose             `json:"purpose"`
	UID         types.UID                  `json:"uid"`
	Propagation metav1.DeletionPropagation `json:"propagation"`
	// ResourceVersion is set for an object that may go only as it was read. Any change to it leads to a new plan.
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// Gate is the webhook that a step is about.
type Gate struct {
	// Webhook is as it was read or, if it is new, as it will be registered.
	Webhook   webhook.Webhook   `json:"webhook"`
	Exemption webhook.Exemption `json:"exemption,omitzero"`
	// Asked is the webhook as the run writes it, or nil. Its controller may not let that stand.
	Asked *webhook.Webhook `json:"asked,omitempty"`
	// Shipped means that the release has the configuration, so it is a surprise if that is gone.
	Shipped bool `json:"shipped,omitempty"`
	// Unconfirmed means that a run which did not end may have armed the webhook, and not seen that take effect.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// ResourceVersion is that of the configuration as it was read.
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// Until is what a wait is for.
type Until string

// The things to wait for.
const (
	IsReady        Until = "ready"         // and its conversion webhook has a CA, and its fields are filled in
	IsEstablished  Until = "established"   // a CRD is served
	IsObserved     Until = "observed"      // a workload's controller has seen its spec
	IsComplete     Until = "complete"      // a Job has succeeded
	IsGone         Until = "gone"          // the object with the UID no longer exists
	StaysGone      Until = "stays gone"    // nobody has made a deleted object again
	IsServed       Until = "served"        // the cluster knows the object's kind and version
	PodsAreGone    Until = "pods gone"     // a workload has no pod that may still run
	NewPodIsReady  Until = "new pod ready" // behind a server's Service
	OnlyNewPods    Until = "only new pods" // can answer at a server's Service
	Connects       Until = "connects"      // the API server reaches a CRD's conversion webhook
	HasPropagated  Until = "propagated"    // the API server has loaded changed webhook configurations
	NoCallerIsLeft Until = "no callers"    // no webhook or APIService calls the Services
)

// Waiting describes a wait. A wait only reads.
type Waiting struct {
	Until Until `json:"until"`
	// AtMost ends the wait without an error. Zero leaves it to the run's timeout.
	AtMost time.Duration `json:"atMost,omitempty"`
	// Required ends the lane if the wait fails, even in a stage that keeps going.
	Required bool `json:"required,omitempty"`

	Filled []object.Pointer `json:"filled,omitempty"`
	// Written means that a failure which the object reports is about what the run has written.
	Written bool `json:"written,omitempty"`
	// StaysUp also waits until containers without a readiness probe have run for a moment.
	StaysUp bool `json:"staysUp,omitempty"`
	// FirstStatus gives a controller a moment to write a status at all.
	FirstStatus bool `json:"firstStatus,omitempty"`
	// Unlabelled means that the object lacks the release's label, and must be watched by name.
	Unlabelled bool       `json:"unlabelled,omitempty"`
	UID        types.UID  `json:"uid,omitempty"`
	APIVersion string     `json:"apiVersion,omitempty"`
	Service    object.Ref `json:"service,omitzero"`
	Port       int32      `json:"port,omitempty"`
	Callers    *Callers   `json:"callers,omitempty"`
}

// Registration says how long Ready pods get to register their first webhook.
type Registration struct {
	AtMost time.Duration `json:"atMost,omitempty"`
	// Expected are those that they had registered before.
	Expected []record.Webhook `json:"expected,omitempty"`
	// Required fails the run if none comes: the same revision had them, and lost them only with its pods.
	Required bool `json:"required,omitempty"`
	// First means that nothing tells yet whether the release has webhooks, so the run says if none comes.
	First bool `json:"first,omitempty"`
}

// Migration moves the objects of a CRD to another storage version.
type Migration struct {
	Version string `json:"version"`
	// Objects is the resource of that version. It is zero if the release does not serve it.
	Objects object.Resource `json:"objects,omitzero"`
	// Definition is the version's entry in the shipped CRD, for a live CRD that lacks it.
	Definition json.RawMessage `json:"definition"`
}

// DryRunWrite is a write that is sent as a dry-run, and must pass before anything is deleted.
type DryRunWrite struct {
	Object *object.Object `json:"object"`
	Origin string         `json:"origin,omitempty"`
	// AsNew tries a create in place of an apply.
	AsNew bool `json:"asNew,omitempty"`
	// Moved means that Object is in the default namespace, because its own does not exist yet.
	Moved bool `json:"moved,omitempty"`
	// Relabelled means that the run first changes the labels of the object's namespace.
	Relabelled bool `json:"relabelled,omitempty"`
	// Blocked means that a silent webhook stops the dry-run until the installer is exempt.
	Blocked bool `json:"blocked,omitempty"`
	// PolicyChanges passes over a refusal by a policy or quota, since the run changes those first.
	PolicyChanges bool `json:"policyChanges,omitempty"`
}

// Undo says how to take back a write that no webhook has accepted.
type Undo struct {
	// Live is the object before the write, or nil. It goes into the journal.
	Live *object.Object `json:"live,omitempty"`
	// Accepted is the last revision's value, for an object that was missing.
	Accepted *object.Object `json:"accepted,omitempty"`
	// Stays keeps an object that was missing as it was written.
	Stays bool `json:"stays,omitempty"`
}

// Milestone is progress that the record must know of.
type Milestone string

// The milestones.
const (
	PreviousValues Milestone = "previous values" // journal what the writes under an exemption will replace
	TornDown       Milestone = "torn down"
	WebhooksProven Milestone = "webhooks proven"
	Current        Milestone = "current" // the revision is in force, and only the prune is left
)

// HookMark is the annotation that ties a hook's object to its run, its phase and its content.
const HookMark = "staged-installer/hook"

// InDefaultNamespace returns the dry-run for an object whose own namespace does not exist yet.
func (t DryRunWrite) InDefaultNamespace() *DryRunWrite {
	t.Object, t.Moved = object.CopyMetadata(t.Object), true
	t.Object.SetNamespace(metav1.NamespaceDefault)
	return &t
}

// Configuration returns the write of a webhook configuration.
func (w *Write) Configuration() fields.Configuration {
	return fields.Configuration{Shipped: w.Object, Ignored: w.Ignored, Adopting: w.Adopting, Installers: w.Installers, Changed: w.Changed}
}

// DeletesWhatWasRead is false for a hook, whose object the run may make first.
func (s Step) DeletesWhatWasRead() bool { return s.Hook == nil && s.Deletion != nil }

// Naming returns a reason with the first of the things that it is about, and the number of the others.
func Naming(reason string, things []string) string {
	if len(things) == 0 {
		return reason
	}
	// A path into a CRD's schema can fill several lines.
	const longest = 80
	first := []rune(things[0])
	if len(first) > longest {
		first = slices.Concat(first[:longest/2], []rune("…"), first[len(first)-longest/2:])
	}
	if len(things) == 1 {
		return reason + ": " + string(first)
	}
	return fmt.Sprintf("%s: %s and %d more", reason, string(first), len(things)-1)
}

// Owners tells which of a live object's fields the write takes for the release's.
func (w *Write) Owners(live *object.Object, manager string) fields.Owners {
	return fields.Owners{Live: live, Manager: manager, Adopting: w.Adopting, Installers: w.Installers}
}
