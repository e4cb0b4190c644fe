// Package safety is the one answer to "may this be deleted or overwritten?". It is pure.
//
// Planners ask before they plan such a step, and each step of the finished plan is then put to the same question.
// A fact that was not read counts as a no, and the answer names what to read.
package safety

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Purpose is what a deletion is for.
type Purpose string

// The purposes.
const (
	Prune     Purpose = "prune"     // the release no longer ships the object
	Uninstall Purpose = "uninstall" // the release is removed
	Purge     Purpose = "purge"     // the release is removed, and the user has given up its data
	Teardown  Purpose = "teardown"  // the strategy replace makes the object anew
	Recreate  Purpose = "re-create" // an immutable field changes
	Rerun     Purpose = "rerun"     // a Job or Pod must run again
	// ReplaceHook and CleanUpHook are a hook's delete policies: before it is written, and once its phase has ended.
	ReplaceHook Purpose = "replacement of a hook"
	CleanUpHook Purpose = "clean-up of a hook"
	Undo        Purpose = "undo"    // a run takes back an object that it made, and that no webhook has accepted
	Tidy        Purpose = "tidy"    // a killed run has left a twin
	Remnant     Purpose = "remnant" // Kubernetes has made an aggregated ClusterRole again, just after the run deleted it
)

// Deletion is a question: may this object be deleted for this purpose?
type Deletion struct {
	Purpose Purpose
	// Live is nil for an object that the run itself makes first.
	Live *object.Object
	// Shipped is the object or hook of that name in the release, or nil.
	Shipped *object.Object
	// Ours are the field managers whose fields in Live count as the release's.
	Ours []string
	// Orphans means that what the object owns is left for its successor.
	Orphans bool
}

func (d Deletion) object() *object.Object { return cmp.Or(d.Live, d.Shipped) }

func (d Deletion) ref() object.Ref { return object.RefOf(d.object()) }

// Cause is the sort of reason for a no.
type Cause string

// The causes.
const (
	Unfit   Cause = "unfit"   // the purpose is not for such an object
	Claimed Cause = "claimed" // another release, the cluster or the installer's own mark wants it to stay
	Marked  Cause = "marked"  // it has another tool's keep mark
	Data    Cause = "data"    // data would go with it
	Scaled  Cause = "scaled"  // a marked claim would go with a pod that it lets go
	Used    Cause = "used"    // a remaining workload needs it
	Called  Cause = "called"  // a remaining webhook, conversion or APIService needs it
	Unread  Cause = "unread"  // a fact that decides it was not read
)

// Answer is a yes if it has no cause.
type Answer struct {
	Cause Cause
	// Why is a sentence about the object, such as "it may hold user data".
	Why string
	// Caller is what calls the Service, for the cause Called.
	Caller *object.Object
	// Needs are the lookups that nobody has tried yet. With them, the answer may be another.
	Needs []Lookup
}

// Yes reports whether nothing would be lost.
func (a Answer) Yes() bool { return a.Cause == "" }

func no(cause Cause, format string, args ...any) Answer {
	return Answer{Cause: cause, Why: fmt.Sprintf(format, args...)}
}

// rule is one reason to say no.
type rule func(*evaluation, Deletion) Answer

// rulesFor is the whole policy. The first no counts, so the rules that need no lookup come first.
func rulesFor(purpose Purpose) []rule {
	switch purpose {
	case Prune:
		return []rule{leavesRelease, shared, pinned, holdsData, marked, leftByHook, holdsUnstoredKeys, holdsGenerated, reserved, takesAlong, used, called}
	case Uninstall:
		return []rule{leavesRelease, shared, pinned, reserved, hookSecret, holdsData, holdsGenerated, holdsPassword, markedUnlessCaller, takesAlong, used, called}
	case Purge:
		return []rule{leavesRelease, shared, pinned, reserved, holdsClaimed, takesAlong, called}
	case Teardown:
		return []rule{staysInRelease, keptInForce, shared, pinned, holdsData, marked, holdsAddress, finalized, filledIn, takesAlong}
	case Recreate:
		return []rule{staysInRelease, pinned, marked, holdsData, holdsAddress, holdsUsersFields, takesAlong}
	case Rerun:
		return []rule{runsToAnEnd, pinned, markedByHand, takesAlong}
	case ReplaceHook:
		return []rule{onlyAHook, shared, pinned, holdsData, marked, finalized, edited, takesAlong}
	case CleanUpHook:
		return []rule{onlyAHook, shared, pinned, holdsData, marked, finalized, edited, takesAlong, used}
	case Undo:
		return []rule{holdsData}
	case Tidy:
		return []rule{onlyATwin}
	case Remnant:
		return []rule{onlyAnAggregate}
	}
	return []rule{func(*evaluation, Deletion) Answer { return no(Unfit, "the step does not say what the deletion is for") }}
}

// MayDelete answers whether an object may be deleted for a purpose.
func (j *Judge) MayDelete(d Deletion) Answer { return (&evaluation{Judge: j}).answer(d) }

// evaluation is one question on its way through the rules.
type evaluation struct {
	*Judge
	// going are the objects whose deletion the question takes for granted. Owners can form a cycle.
	going []object.Ref
	needs []Lookup
	// unread says which lookup is lacking, and unsure says that of an object whose fate the answer rests on.
	unread, unsure string
}

func (q *evaluation) answer(d Deletion) (answer Answer) {
	q.going = append(slices.Clip(q.going), d.ref())
	for _, rule := range rulesFor(d.Purpose) {
		if answer = rule(q, d); !answer.Yes() {
			break
		}
	}
	switch {
	case q.unsure != "":
		answer = no(Unread, "%s", q.unsure)
	case q.unread != "" && answer.Yes():
		answer = no(Unread, "%s", q.unread)
	}
	answer.Needs = q.needs
	return answer
}

// goes reports whether the same run deletes another object for good.
func (q *evaluation) goes(d Deletion, other *object.Object) bool {
	ref := object.RefOf(other)
	if slices.Contains(q.going, ref) {
		return true
	}
	purpose := Prune
	if d.Purpose == Uninstall || d.Purpose == Purge {
		purpose = d.Purpose
	}
	nested := &evaluation{Judge: q.Judge, going: q.going}
	answer := nested.answer(Deletion{Purpose: purpose, Live: cmp.Or(q.Live[ref], other)})
	if q.needs = append(q.needs, answer.Needs...); answer.Cause == Unread {
		q.unsure = answer.Why
	}
	// What is still called is not left behind. The whole run is refused instead.
	return answer.Yes() || answer.Cause == Called
}
