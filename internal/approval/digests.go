package approval

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/decide"
)

// digester gives a saved step the digests of what it writes and overwrites. Generated values are others in the run, and do not count.
type digester struct {
	analysis  *planner.Analysis
	generated generated.Fields
	// secrets knows those of this release alone. The installer's own redactor knows more in one run than in another.
	secrets *object.Redactor
	salt    string
}

func newDigester(a *planner.Analysis, salt string) digester {
	d := digester{analysis: a, secrets: &object.Redactor{}, salt: salt, generated: generated.FieldsIn(a.Release.Chart)}
	a.Release.Teach(d.secrets)
	for _, desired := range a.Desired {
		d.secrets.Learn(desired.Object)
		if a.Snapshot.Live[desired.Ref] != nil {
			d.secrets.Learn(a.Snapshot.Live[desired.Ref])
		}
	}
	return d
}

func (d digester) addTo(saved *Step, step plan.Step) {
	a := d.analysis
	switch t := a.Target(step.Object); {
	case step.Hook != nil && step.Write != nil:
		at := slices.IndexFunc(a.Hooks, func(h *decide.Hook) bool { return h.Ref == step.Object && h.Phase == step.Hook.Phase })
		saved.Content = d.content(a.Hooks[at].Object)
		// A hook object that exists has its keys replaced as any other.
		if live := a.Hooks[at].Live; live != nil && step.Object.HasKeys() {
			d.addChanges(saved, step.Object, keyChanges(live, step.Write))
		}
	case t != nil && step.Hook == nil && (step.Write != nil || step.Action == plan.Postpone):
		saved.Content = d.content(t.Object)
		d.addChanges(saved, t.Ref, t.Write.Changes())
	}
}

func keyChanges(live *object.Object, write *plan.Write) (changes []object.Change) {
	for _, key := range object.KeysOf(live) {
		if write.Replaces(key) {
			changes = append(changes, object.Change{Path: key.String(), From: key.Value})
		}
	}
	return changes
}

func (d digester) content(shipped *object.Object) string {
	text := encoded(d.generated.Without(shipped).Object)
	if d.isSecret(object.RefOf(shipped), text) {
		return slowDigest(text, d.salt)
	}
	return quickDigest(text)
}

func (d digester) addChanges(saved *Step, ref object.Ref, changes []object.Change) {
	var secret []string
	saved.Changes = map[string]string{}
	for _, change := range changes {
		if text := encoded(change.From); change.From != nil && d.isSecret(ref, text) {
			saved.Changes[change.Path], secret = "", append(secret, change.Path, text)
		} else {
			saved.Changes[change.Path] = quickDigest(text)
		}
	}
	if len(secret) > 0 {
		saved.Secrets = slowDigest(encoded(secret), d.salt)
	}
}

func (d digester) isSecret(ref object.Ref, text string) bool {
	return ref.Is(object.Secret) || d.secrets.RedactLog(text) != text
}

func encoded(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}

func quickDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func slowDigest(text, salt string) string {
	const rounds = 200_000
	key, _ := pbkdf2.Key(sha256.New, text, []byte(salt), rounds, sha256.Size) // It fails only for a bad length.
	return hex.EncodeToString(key)
}
