package safety

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Overwrite is a question: may this key of a live ConfigMap or Secret get another value, or be removed?
type Overwrite struct {
	Live *object.Object
	Key  object.Key
	// Previous is the object in the installed revision, or nil.
	Previous *object.Object
	Rules    object.Rules
	// Ours are the field managers whose keys count as the release's.
	Ours []string
}

// MayOverwrite says no for a hand edit, unless the config overrules that.
func MayOverwrite(o Overwrite) Answer {
	overruled := o.Rules.RevertEdits || slices.Contains(o.Rules.Pinned, o.Key.Key)
	if overruled || o.Key.IsIn(o.Previous) || !othersOwn(o.Live, o.Key.Path(), o.Ours) {
		return Answer{}
	}
	return no(Data, "someone else has set %s", o.Key)
}
