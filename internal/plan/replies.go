package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Reply is what dry-runs have shown of a planned write. The server knows its rules better than any list.
type Reply struct {
	// Refusal is the server's message, if it takes the write in no way.
	Refusal string
	// Patch is a merge patch after which the write is accepted and takes effect. Cleared names what it removes.
	Patch   map[string]any
	Cleared []string
	// NeedsNew says why only a new object can have the shipped content, or is "".
	NeedsNew string
	// Owns names something with data that would be deleted along with the live object, or is "".
	Owns string
	// NotApplied lists the fields that do not get the shipped value, although the write is accepted.
	NotApplied []string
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
	if a.Snapshot.Replies[t.Ref].Refusal != "" {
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
func (t *Target) followReply(reply Reply, keep retention) {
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
		t.recreateIfSafe(reply, keep)
	}
}

func (t *Target) recreateIfSafe(reply Reply, keep retention) {
	why := t.whyNotRecreated(keep)
	if why == "" && reply.Owns != "" && !t.orphansPods() {
		why = "deleting it would delete " + reply.Owns
	}
	switch {
	case why == "":
		t.writeAsNew(Recreate, reply.NeedsNew)
		t.NotApplied, t.mustBeNew = nil, true
	case len(reply.NotApplied) == 0:
		t.Stuck = reply.NeedsNew + ", and it is not re-created because " + why
	}
}

// whyNotRecreated says what a re-create could destroy, or returns "".
func (t *Target) whyNotRecreated(keep retention) string {
	if t.orphansPods() || t.isUnusedClaim() {
		return ""
	}
	if lost := keep.whatIsLost(t.Live); lost != "" || t.Ref.IsBuiltIn() {
		return lost
	}
	if len(t.Live.GetFinalizers()) > 0 {
		return "its controller may delete data along with it"
	}
	for _, path := range object.Extras(t.Live, t.Send) {
		if len(t.owners().foreign(path)) > 0 {
			return "someone else has set " + path.String()
		}
	}
	return keep.whyNotPruned(t.Live)
}
