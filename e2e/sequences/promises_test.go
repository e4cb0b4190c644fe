package sequences

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// promises are checked in this order after each command. A promise returns nil if it was kept.
var promises = []func(*observation) *fault{
	neverCrashes,
	staysInItsNamespace,
	refusalWritesNothing,
	previewAgrees,
	keepsObjects,
	keepsUsersFields,
	keepsEdits,
	keepsPlatformsPart,
	givesShippedValues,
	movesNoPassword,
	keepsPasswords,
	replacesWhatIsAsked,
	knowsEachPlace,
	statusAnswers,
	leaksNothing,
	secondRunWritesNothing,
}

// observation is all that was seen of one command.
type observation struct {
	world *world
	command
	before, after                   snapshot
	passwordsBefore, passwordsAfter passwords
	// preview is the plan or dry run that came just before. second is the same command again, after an undisturbed exit 0.
	preview, result, second *result
	// status comes last.
	status *result
}

// fault is a broken promise.
type fault struct {
	// kind has no names in it, so that it is the same for another sequence with that fault.
	kind   string
	detail string
}

func (o *observation) firstFault() *fault {
	for _, promise := range promises {
		if f := promise(o); f != nil {
			return f
		}
	}
	return nil
}

// broken describes a fault, with the output and the writes of the run that shows it.
func broken(kind, what string, r *result) *fault {
	return &fault{kind, what + "\n" + indent(r.String())}
}

// neverCrashes comes first because a panic exits with 2, as a refusal does.
func neverCrashes(o *observation) *fault {
	for _, r := range []*result{o.preview, o.result, o.second, o.status} {
		if r != nil && strings.Contains(r.output, "\ngoroutine ") {
			return broken(o.verb+" crashes", "It printed a stack trace.", r)
		}
	}
	return nil
}

// staysInItsNamespace needs no knowledge of where the release is, since no object of a snapshot names a namespace.
// With -n, a command may delete only there. Without, it may not delete in one namespace and write in another.
func staysInItsNamespace(o *observation) *fault {
	for _, old := range o.before {
		if old.GetNamespace() == "" || o.after.byUID(old.GetUID()) != nil {
			continue
		}
		if o.namespace != "" && o.world.expand(o.namespace) != old.GetNamespace() {
			return broken(o.verb+" with another -n deletes the release", describe(old)+" is gone.", o.result)
		}
		if o.namespace == "" && o.wroteIn(homeNamespace) && o.wroteIn(otherNamespace) {
			return broken(o.verb+" without -n moves the release", describe(old)+" is gone.", o.result)
		}
	}
	return nil
}

func (o *observation) wroteIn(namespace string) bool {
	return slices.ContainsFunc(o.result.writes, func(w write) bool { return w.isIn(o.world.expand(namespace)) })
}

func refusalWritesNothing(o *observation) *fault {
	if o.result.code == refused && len(o.result.writes) > 0 {
		return broken(o.verb+" writes, and exits 2", "Exit 2 means that nothing was written.", o.result)
	}
	return nil
}

func previewAgrees(o *observation) *fault {
	switch {
	case len(o.preview.writes) > 0:
		return broken("the preview of "+o.verb+" writes", "A plan or dry run stores nothing.", o.preview)
	case o.preview.code == refused && o.result.code != refused:
		return broken(o.verb+" does what its preview refuses", "The preview said:\n"+indent(o.preview.String())+"\nThe run:", o.result)
	case o.preview.code != refused && o.result.code == refused:
		return broken(o.verb+" refuses what its preview accepts", "The preview ended with "+o.preview.ending()+". The run:", o.result)
	}
	return nil
}

// keepsObjects goes by UID, so an object that was made anew is gone. The garbage collector has already run.
func keepsObjects(o *observation) *fault {
	for _, old := range o.before {
		if what := o.precious(old); what != "" && o.after.byUID(old.GetUID()) == nil {
			return broken(o.verb+" loses "+what, describe(old)+" is gone, or was made anew.", o.result)
		}
	}
	return nil
}

// precious says why an object must stay, if it must.
func (o *observation) precious(old object) string {
	isMarked := slices.ContainsFunc(marks, func(m mark) bool { return m.isOn(old) })
	switch {
	case old.GetKind() == claimKind:
		return "a claim"
	case old.GetKind() == crdKind:
		return "a CRD"
	case o.world.usersOwn[old.GetUID()]:
		return "a user's " + old.GetKind()
	// A Job's mark is another tool's, and is shipped. It does not stop the Job from being deleted to run again.
	case o.world.handMarked[old.GetUID()], isMarked && old.GetKind() != jobKind:
		return "a marked object"
	}
	return ""
}

// keepsUsersFields sees, for one, a CRD that no longer has a field which a user has set.
func keepsUsersFields(o *observation) *fault {
	for _, old := range o.before {
		now := o.after.byUID(old.GetUID())
		if now == nil || !o.world.usersOwn[old.GetUID()] {
			continue
		}
		for _, field := range []string{"spec", "data"} {
			if was, is := old.Object[field], now.Object[field]; !reflect.DeepEqual(was, is) {
				return broken(o.verb+" changes a user's object", fmt.Sprintf("%s had %v, and has %v.", describe(old), was, is), o.result)
			}
		}
	}
	return nil
}

func keepsEdits(o *observation) *fault {
	for k, e := range o.world.edits {
		if k.holds(o.after.byName(o.world.Name, k.ref), e.value) || o.mayHaveDropped(k) || o.mayStillOwe(e) {
			continue
		}
		kind := o.verb + " loses a hand edit"
		if o.result.edited && o.editKey == k {
			kind += " that is made while it runs"
		}
		return broken(kind, fmt.Sprintf("%s no longer has %s: %s.", k.ref, k.field, e.value), o.result)
	}
	return nil
}

// mayHaveDropped also allows --regenerate to replace a password that was set by hand.
func (o *observation) mayHaveDropped(k key) bool {
	return o.mayHaveDeleted(k) || k.kind == secretKind && o.regenerate == placeOf(k.ref, k.field)
}

// mayHaveDeleted allows an uninstall to take hand edits along with their objects. keepsObjects sees to those with a mark.
func (o *observation) mayHaveDeleted(k key) bool {
	return o.verb == "uninstall" && o.result.code != refused && o.after.byUID(o.world.edits[k].uid) == nil
}

// mayStillOwe allows for a run that has ended in the midst of a re-create. The next one that succeeds must put the edit back.
func (o *observation) mayStillOwe(e handEdit) bool {
	return o.result.code != 0 && o.after.byUID(e.uid) == nil
}

func secondRunWritesNothing(o *observation) *fault {
	if o.second != nil && len(o.second.writes) > 0 {
		return broken("a second "+o.verb+" writes", "The first run:\n"+indent(o.result.String())+"\nThe same command again:", o.second)
	}
	return nil
}
