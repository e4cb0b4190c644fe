package sequences

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// backUpState is called before each command. It keeps a copy of the state, if there is any.
func (w *world) backUpState() {
	if state := w.list(stateNamespace, secretKind, configMapKind); len(state) > 0 {
		w.backups = append(w.backups, state)
	}
}

func (w *world) deleteState(kinds ...string) { w.deleteAll(stateNamespace, kinds...) }

func (w *world) deleteAll(namespace string, kinds ...string) {
	for _, kind := range kinds {
		w.Check(w.Client.DeleteAllOf(w.Context(), w.blank(ref{kind: kind}), client.InNamespace(w.expand(namespace))))
	}
}

var stateKinds = []string{secretKind, configMapKind, leaseKind}

func loseState(w *world) {
	w.say("kubectl delete secrets,configmaps,leases --all -n %s", stateNamespace)
	w.dropState()
}

// dropState also gives up the edits and passwords that a killed run had stored, and not yet put back.
func (w *world) dropState() {
	w.deleteState(stateKinds...)
	w.recordIsTrue, w.addedTo = false, ""
	w.forgetEdits(func(key) bool { return true })
	w.ledger.forget(w.readPasswords(), func(place) bool { return true })
	w.ledger.adminLeftOut = false
}

// restoreState puts back the state as it was that many commands ago, or else the oldest copy.
func restoreState(age int) step {
	return func(w *world) {
		if len(w.backups) == 0 {
			return
		}
		age := min(age, len(w.backups))
		w.say("restore %s to how it was %d commands ago", stateNamespace, age)
		w.dropState()
		for _, saved := range w.backups[len(w.backups)-age] {
			o := saved.DeepCopy()
			o.SetResourceVersion("")
			o.SetUID("")
			o.SetManagedFields(nil)
			w.Check(w.Client.Create(w.Context(), o, client.FieldOwner("restore")))
		}
	}
}
