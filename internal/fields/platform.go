package fields

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Platforms add terms to selectors and items to lists. Those are sent along, or an apply would remove them.

// added is what others have added to one selector or list.
type added struct {
	path  object.FieldPath
	terms []object.Term
}

// addedByPlatform finds the terms that a program has added to the release's own, and those that earlier writes have kept.
func (in Input) addedByPlatform() (all []added) {
	// A program that holds all of an object, as after a restore, has added nothing to it.
	if in.Live == nil || (in.Stored.Added == "" && !object.HasControllers(in.Live)) || !in.Owners().Ours(nil) {
		return nil
	}
	for _, whole := range object.Wholes(in.Live) {
		shipped, previous, live := whole.Path.In(in.Shipped), whole.Path.In(in.Previous), object.Terms(whole.Value)
		withoutShipped, hasShipped := object.Subtract(live, object.Terms(shipped))
		withoutPrevious, hasPrevious := object.Subtract(live, object.Terms(previous))
		terms, _ := object.Subtract(withoutShipped, object.Terms(previous))
		if in.Previous != nil && hasPrevious {
			terms, _ = object.Subtract(withoutPrevious, object.Terms(shipped))
		}
		// Whoever has removed a shipped term may have put the others there too.
		isComplete := hasShipped || (in.Previous != nil && hasPrevious)
		for _, tried := range in.Tried {
			_, hasTried := object.Subtract(live, object.Terms(whole.Path.In(tried)))
			if in.LastWriteUnknown && hasTried {
				terms, _ = object.Subtract(terms, onlyIn(tried, whole.Path, shipped, previous))
				isComplete = true
			}
		}
		isAddition := whole.ByControllers && isComplete && (shipped != nil || previous != nil) && (!in.LastWriteUnknown || len(in.Tried) > 0)
		terms = slices.DeleteFunc(terms, func(term object.Term) bool {
			return !isAddition && !in.Stored.Added.Has(digestOfTerm(whole.Path, term))
		})
		if len(terms) > 0 {
			all = append(all, added{whole.Path, terms})
		}
	}
	return all
}

// onlyIn returns the terms that an object has at a path, and the other values lack.
func onlyIn(o *object.Object, path object.FieldPath, others ...any) []object.Term {
	terms := object.Terms(path.In(o))
	for _, other := range others {
		terms, _ = object.Subtract(terms, object.Terms(other))
	}
	return terms
}

// addTo changes an object that is about to be sent. It returns the digests of the terms that it has added.
func addTo(send *object.Object, all []added) (digests record.Digests) {
	for _, one := range all {
		parent, isSent := one.path[:len(one.path)-1].In(send).(map[string]any)
		if !isSent {
			continue
		}
		object.AddTerms(parent, one.path.LastName(), one.terms)
		for _, term := range one.terms {
			digests = digests.With(digestOfTerm(one.path, term))
		}
	}
	return digests
}

func digestOfTerm(path object.FieldPath, term object.Term) string {
	return shortDigest(path.Field(term.Keys...), term.Value)
}
