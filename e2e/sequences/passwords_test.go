package sequences

import (
	"fmt"
	"slices"
	"strings"
)

// movesNoPassword holds over the whole sequence. A user who comes back may get their own old password, and no other.
func movesNoPassword(o *observation) *fault {
	for _, p := range o.passwordsAfter.places() {
		password := o.passwordsAfter[p]
		owner := o.world.ledger.claim(p, password)
		// The user may give the same password to an install in either namespace.
		isShared := owner.atHome() == p.atHome() && (isGiven(password) || password == firstPassword)
		if owner != p && !isShared {
			return broken(o.verb+" moves a password", fmt.Sprintf("%s has %s, which belongs to %s.", p, password, owner), o.result)
		}
	}
	return nil
}

func keepsPasswords(o *observation) *fault {
	held := o.world.ledger.held
	for _, p := range held.places() {
		was, is := held[p], o.passwordsAfter[p]
		// A run that has ended in the midst of a re-create leaves it to the next one to put the password back.
		isOwed := o.passwordsBefore[p] == "" || o.result.code != 0 && o.verb != "uninstall"
		switch {
		case is == "" && !isOwed && !o.mayRemove(p):
			return broken(o.verb+" deletes a password", fmt.Sprintf("%s had %s, and is gone.", p, was), o.result)
		case is != "" && is != was && !o.mayChange(p, was, is):
			return broken(o.verb+" changes a password", fmt.Sprintf("%s had %s, and has %s.", p, was, is), o.result)
		}
	}
	return nil
}

func (o *observation) mayRemove(p place) bool {
	switch o.verb {
	case "apply":
		return !slices.Contains(o.world.values.places(), p.atHome())
	case "rollback":
		// The test does not know what the revision has, except that each has an admin.
		return !p.isAdmins()
	default:
		return isGiven(o.world.ledger.held[p]) && !o.world.ledger.adminLeftOut
	}
}

func (o *observation) mayChange(p place, was, is string) bool {
	e := o.world.edits[key{ref{secretKind, p.secret}, p.key}]
	switch {
	case is == e.value, o.regenerate.covers(p):
		return true
	case o.verb == "rollback":
		return o.world.ledger.unfinished[was] || isGiven(was) || isGiven(is)
	default:
		return o.setsAdmin(p) && is == o.world.values[admin.name]
	}
}

func (o *observation) setsAdmin(p place) bool {
	return o.verb == "apply" && p.isAdmins() && o.world.values[admin.name] != ""
}

// replacesWhatIsAsked sees an installer that keeps the other promises by never changing a password.
func replacesWhatIsAsked(o *observation) *fault {
	if o.result.code != 0 || o.namespace != homeNamespace {
		return nil
	}
	for _, p := range o.passwordsAfter.places() {
		is := o.passwordsAfter[p]
		switch {
		case o.regenerate.covers(p) && is == o.passwordsBefore[p]:
			return broken("apply ignores --regenerate", fmt.Sprintf("%s still has %s.", p, is), o.result)
		case o.setsAdmin(p) && p.namespace == homeNamespace && is != o.world.values[admin.name]:
			return broken("apply ignores a given password", fmt.Sprintf("%s has %s.", p, is), o.result)
		}
	}
	return nil
}

// knowsEachPlace holds since the chart prints each password next to its owner's name.
// A rollback may give this finding, to refuse an older password.
func knowsEachPlace(o *observation) *fault {
	isUnclear := o.result.code == refused && strings.Contains(o.result.output, "generated-value-unclear")
	if o.verb == "apply" && isUnclear && !o.looksLikeRenaming() {
		return broken("apply finds a plain place unclear", "Nothing was renamed.", o.result)
	}
	return nil
}

// looksLikeRenaming allows for doubts about the one Secret that comes and goes without being in a list.
func (o *observation) looksLikeRenaming() bool {
	own := placeOf(secret, "password")
	isLive := slices.ContainsFunc(o.passwordsBefore.places(), func(p place) bool { return p.atHome() == own })
	isShipped := slices.Contains(o.world.values.places(), own)
	return isLive != isShipped && strings.Contains(o.result.output, "/"+own.secret+":"+own.key)
}
