package sequences

import (
	"maps"
	"slices"
	"strings"
)

// ledger is what has been seen of the passwords in one sequence.
type ledger struct {
	// owners has the first place of each password, also under its disguises. Nothing is ever taken out.
	owners map[string]place
	// seen has each password once.
	seen []string
	// held has what each place must have. A place that a killed run has deleted, to make it anew, is still in it.
	held passwords
	// unfinished has the passwords that failed or killed runs have written since the last run that succeeded.
	unfinished map[string]bool
	// adminLeftOut means that the installed revision is known to have no --set for the admin.
	adminLeftOut bool
}

func newLedger() ledger {
	return ledger{owners: map[string]place{}, held: passwords{}, unfinished: map[string]bool{}}
}

func disguises(password string) []string {
	return []string{password, strings.ToLower(password), sha256Of(password)}
}

func isGiven(password string) bool { return slices.Contains(givenPasswords, password) }

// learn takes the live passwords as the right ones.
func (l *ledger) learn(live passwords) {
	maps.Copy(l.held, live)
	for _, p := range live.places() {
		l.claim(p, live[p])
	}
}

// claim returns the place that has had the password first.
func (l *ledger) claim(p place, password string) place {
	for _, text := range disguises(password) {
		if owner, taken := l.owners[text]; taken {
			return owner
		}
	}
	for _, text := range disguises(password) {
		l.owners[text] = p
	}
	l.seen = append(l.seen, password)
	return p
}

// forget gives up the places that are rightly gone.
func (l *ledger) forget(live passwords, excused func(place) bool) {
	maps.DeleteFunc(l.held, func(p place, _ string) bool { return live[p] == "" && excused(p) })
}

// follow enters what a command has done.
func (l *ledger) follow(o *observation) {
	if o.result.code == refused {
		return
	}
	for p, password := range o.passwordsAfter {
		if password != l.held[p] {
			l.unfinished[password] = true
		}
	}
	if o.result.code == 0 {
		clear(l.unfinished)
	}
	l.learn(o.passwordsAfter)
	l.forget(o.passwordsAfter, func(p place) bool { return o.mayRemove(p) || o.regenerate.covers(p) || o.setsAdmin(p) })
	l.adminLeftOut = o.verb == "apply" && o.result.code == 0 && o.world.values[admin.name] == ""
}
