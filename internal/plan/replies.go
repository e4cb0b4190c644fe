package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Reply is what dry-runs have shown of a planned write. The server knows its rules better than any list.
type Reply struct {
	// Accepted means that the server takes the write, if need be after Patch.
	Accepted bool
	// Refusal is set if it takes the write in no way.
	Refusal *Refusal
	// Patch is a merge patch after which the write is accepted and takes effect. Cleared names what it removes.
	Patch   map[string]any
	Cleared []string
	// NeedsNew says why only a new object can have the shipped content, or is "".
	NeedsNew string
	// NotApplied lists the fields that do not get the shipped value, although the write is accepted.
	NotApplied []string
}

// Refusal is the server's no to a write, with what a planner can act on.
type Refusal struct {
	// Err is the server's own reply.
	Err error
	// Immutable is the field that the server says cannot change, or "".
	Immutable string
	// Taken is the port or address that another object has, or "".
	Taken     string
	OverQuota bool
	// Rivals holds the words of a refusal that speaks of a conflict. One may be the name of the other object.
	Rivals []string
}

// refusalOf returns what a dry-run has shown of a write, or else what the real one has shown to an earlier plan.
func (a *Analysis) refusalOf(ref object.Ref) *Refusal {
	if reply := a.Snapshot.Replies[ref]; reply.Refusal != nil || reply.Patch != nil || reply.NeedsNew != "" {
		return reply.Refusal
	}
	return a.Snapshot.Refused[ref]
}

// Question is a write that is worth a dry-run before the plan is final.
type Question struct {
	Resource Resource
	Send     *object.Object
	// Live is nil for a create.
	Live *object.Object
	// InSeveralRequests means that a patch precedes the apply, so that only their end result can be tried.
	InSeveralRequests bool
	// Dropped are the fields of Live that the release has set and no longer ships.
	Dropped []object.FieldPath
	// Defaulted are the fields of Live that nobody has set, if the release changes what they may follow from.
	// Previous is then the object in the last revision.
	Defaulted []object.FieldPath
	Previous  *object.Object
}

// Questions returns the updates of an apply, and the creates that a dropped object may be in the way of.
func (a *Analysis) Questions() (questions []Question) {
	for _, t := range a.Targets {
		if !a.isWorthAsking(t) || a.isBlocked(t) {
			continue
		}
		question := Question{Resource: t.Resource, Send: t.Send}
		if t.Action != Create {
			question.Live, question.Dropped, question.InSeveralRequests = t.Live, t.droppedFields(), t.takesOver()
			question.Defaulted, question.Previous = t.defaultedFields(), t.previous
		}
		questions = append(questions, question)
	}
	return questions
}

func (a *Analysis) isWorthAsking(t *Target) bool {
	if t.Ref.Is(object.CRD, object.Job) || t.Ref.IsWebhookConfiguration() {
		return false // These kinds have rules of their own.
	}
	contested := a.rivals[t.Ref.GroupKind()] || a.mayBeRedefined(t)
	return t.Action == Update || t.Action == Adopt || (t.Action == Create && t.Live == nil && contested)
}

// isUntried reports whether a new plan could do something about a refusal that this one cannot foresee.
func (a *Analysis) isUntried(t *Target) bool {
	if !a.isWorthAsking(t) {
		return false
	}
	if a.refusalOf(t.Ref) != nil {
		return a.changesJudges && !t.follows
	}
	// A dry-run sees neither that an address is taken, nor that several creates together exceed a quota.
	return a.isBlocked(t) || a.rivals[t.Ref.GroupKind()]
}

// isBlocked reports whether a dry-run of the write must wait for the run: for the new schema of its kind,
// or for an exemption from a silent webhook.
func (a *Analysis) isBlocked(t *Target) bool {
	if crd := a.crdOf(t.Resource); crd != nil && crd.Action != "" {
		return true
	}
	return slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		return a.blocksNow(hook) && hook.State() == webhook.Armed && a.guardsWrite(hook, t)
	})
}

// followReply changes an update into what the server needs for it.
func followReply(a *Analysis, t *Target) {
	reply := a.Snapshot.Replies[t.Ref]
	if t.Action != Update && t.Action != Adopt {
		return
	}
	t.NotApplied = reply.NotApplied
	switch {
	case reply.Patch != nil:
		t.before = reply.Patch
		if len(reply.Cleared) > 0 {
			t.Reason += "; first clears " + strings.Join(reply.Cleared, ", ")
		}
	case reply.NeedsNew == "":
	default:
		recreateIfSafe(a, t, reply)
	}
}

func recreateIfSafe(a *Analysis, t *Target, reply Reply) {
	switch answer := a.ask(t.deletion(safety.Recreate)); {
	case answer.Yes():
		t.writeAsNew(Recreate, reply.NeedsNew)
		t.NotApplied, t.mustBeNew = nil, true
	case len(reply.NotApplied) == 0:
		t.Stuck = reply.NeedsNew + ", and it is not re-created because " + answer.Why
	}
}
