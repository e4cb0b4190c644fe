package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Target is an object of the release, and what happens to it.
type Target struct {
	Desired
	Live *object.Object
	// Final is the object as it will be after the run.
	Final *object.Object
	Stage StageName
	// Action is "" for an object that is as it should be.
	Action Action
	Reason string
	// Send is the object without the fields that others rightly own.
	Send *object.Object
	// Edits are the keys that others set, and that stay.
	Edits []Edit
	// Drift lists the fields that someone changed.
	Drift []string
	// Adopting means that another tool installed the live object.
	Adopting bool
	// Overwrites lists the other tool's settings that adoption would lose.
	Overwrites []Setting
	// Owner is the other release that owns the object.
	Owner string
	// Shared means that the object is Owner's, and that this release may use it too.
	Shared bool
	// MovedFrom is the release that gives the object to this one.
	MovedFrom string
	// AwaitJob means that the target is a Job whose success is not yet recorded.
	AwaitJob bool
	// NotApplied lists the fields that will not get the shipped value.
	NotApplied []string
	// Stuck says why no write can give the object the shipped content, or is "".
	Stuck string

	release, manager string
	// entry is the object's place in the inventory, if it is listed.
	entry  Entry
	listed bool
	// missing means that someone has deleted the object.
	missing bool
	// guessed means that entry is not the record's.
	guessed bool
	// onlyIgnoredChanged means that the release changes nothing of the object but fields that it leaves to others.
	onlyIgnoredChanged bool
	// previous is the object in the last revision that succeeded, or nil.
	previous   *object.Object
	autoscaler *object.Object
	// saved are hand edits that an earlier run stored before it deleted the object.
	saved []Edit

	// before is a merge patch for a change that server-side apply cannot make.
	before map[string]any
	// carries means that Send holds the edits, and that they need a manager of their own.
	carries bool
	// awaited means that the run ends only once the object is ready.
	awaited  bool
	tornDown bool
	migrates bool
	restarts bool
	scaleTo  int64
	// kept are hand edits of other fields than data, which stay because reverting them would lose data.
	kept []Edit
	// mustBeNew means that the server has shown that an update is not enough.
	mustBeNew bool
	// judges marks a policy, a quota, or the parameters of a policy.
	judges bool
	// follows means that the server refuses the write until another object has gone or changed.
	follows bool
	// after are the writes that free or define what this one needs, and turn is the length of their longest chain.
	after []*Target
	turn  int
	// advanced marks a custom resource that is written before its webhooks are armed.
	advanced bool
	// blocksRollout marks a StatefulSet with a broken pod that its controller will not replace.
	blocksRollout bool
	swaps         []swap
	// claimsCA sends the shipped caBundle, although a controller has written the live one.
	claimsCA bool
	// certificate identifies the new certificate that a server's pods must roll onto, or is "".
	certificate string
}

// Setting is a value that another tool installed.
type Setting struct {
	// Key is a ConfigMap's or Secret's key, or "" for an image's registry.
	Key string
	// Live and Shipped are empty for a Secret.
	Live, Shipped string
}

// createMissing plans to bring back an object that should have been there.
func (t *Target) createMissing() { t.Action, t.Reason, t.missing = Create, "missing", true }

func newTarget(d Desired, input Input, manager string) *Target {
	t := &Target{
		Desired: d, Live: input.Snapshot.Live[d.Ref], Final: d.Object,
		release: input.Release.Name, manager: manager, previous: input.History.Previous[d.Ref], guessed: input.History.Guessed,
	}
	t.entry, t.listed = input.History.Inventory[d.Ref]
	for _, edit := range input.History.Carried {
		if edit.Object == d.Ref {
			t.saved = append(t.saved, edit)
		}
	}
	return t
}

// MovableStages are the values of the stage annotation.
var MovableStages = []StageName{Config, Workloads, Resources, PostInstall}

// stageOf returns the stage in which an object is written. Aggregated are the groups of the release's APIServices.
func stageOf(d Desired, aggregated []string) StageName {
	asked := StageName(object.String(d.Object.Object, "metadata", "annotations", object.StageAnnotation))
	switch ref := d.Ref; {
	case ref.IsWebhookConfiguration(), ref.Is(object.APIService):
		return Webhooks
	case slices.Contains(MovableStages, asked):
		return asked
	case ref.Is(object.Namespace, object.CRD):
		return CRDs
	case ref.IsWorkload(), ref.Is(object.Autoscaler, object.DisruptionBudget):
		return Workloads
	case d.OwnKind, !d.Served(), !ref.IsBuiltIn() && slices.Contains(aggregated, ref.Group):
		return Resources
	}
	return Config
}

func aggregatedGroups(desired []Desired) (groups []string) {
	for _, d := range desired {
		if d.Ref.Is(object.APIService) {
			groups = append(groups, object.String(d.Object.Object, "spec", "group"))
		}
	}
	return groups
}

func (t *Target) writes() bool { return t.Action.Writes() }

// startsAnew reports whether the object that exists after the run is another than the one that exists now.
func (t *Target) startsAnew() bool {
	return t.Live == nil || t.Action == Create || t.Action == Recreate
}

// takesOver reports whether entries of managedFields must be merged into the release's before the apply.
func (t *Target) takesOver() bool {
	return t.before != nil || len(t.swaps) > 0 || len(ManagersToTakeOver(t.Live, t.manager, t.Adopting)) > 0
}

// mayRestart reports whether the target's pods are the release's own, and come back once they are deleted.
func (t *Target) mayRestart() bool {
	if t.Live == nil {
		return t.Ref.KeepsPodsRunning()
	}
	owner := object.ReleaseOf(t.Live)
	return t.Ref.KeepsPodsRunning() && (owner == "" || owner == t.release)
}

// hasOldPods reports whether the target is a workload whose pods may be older than their config.
func (t *Target) hasOldPods() bool {
	return t.Ref.KeepsPodsRunning() && t.Live != nil && t.Action != Create
}

// postponeIfUnknown leaves an object to a later plan if its state cannot be known yet, and reports whether it did.
func (t *Target) postponeIfUnknown(snapshot Snapshot) bool {
	reason, unreadable := snapshot.Unreadable[t.Ref]
	switch {
	case unreadable:
	case t.Live != nil && t.Live.GetDeletionTimestamp() != nil && !t.Ref.IsBuiltIn():
		// Its finalizer may need the very controller or webhook that the run brings back.
		reason = object.WhyNotGone(t.Live)
	case !t.Served():
		reason = "the cluster does not serve " + t.Object.GetAPIVersion() + " " + t.Ref.Kind + " yet"
	default:
		return false
	}
	t.postpone(reason)
	return true
}

func (t *Target) postpone(reason string) { t.Action, t.Stage, t.Reason = Postpone, Resources, reason }

// shareIfOthers reports whether the object is another release's, and notes whether this one may use it too.
func (t *Target) shareIfOthers() bool {
	if t.Live == nil {
		return false
	}
	owner := object.ReleaseOf(t.Live)
	if owner == "" || owner == t.release || t.MovedFrom != "" {
		return false
	}
	theirs := t.Object.DeepCopy()
	object.Set(theirs.Object, owner, "metadata", "labels", object.ReleaseLabel)
	identical := object.Matches(theirs.Object, t.Live.Object) &&
		len(object.Drift(theirs, t.Live, object.Manager(owner))) == 0
	t.Owner, t.Shared = owner, t.Ref.Is(object.Namespace) || identical || (t.listed && t.entry.Digest == t.Digest)
	return true
}
