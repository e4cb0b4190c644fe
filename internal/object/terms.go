package object

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// A selector and many lists are one value to the server, so whoever adds to one owns all of it.
// To tell a platform's part from the release's, they are taken apart into terms.

// Term is an item of a list, or a key of a selector with its value.
type Term struct {
	// Keys lead from the whole value to the term's list, or to its value.
	Keys   []string
	Value  any
	IsItem bool
	// Leads means that the item stands before all those that Subtract has taken from its list.
	Leads bool
}

// Terms returns those of a selector or a list, which may be nil.
func Terms(whole any) []Term { return termsAt(nil, whole) }

func termsAt(keys []string, value any) (terms []Term) {
	switch typed := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			terms = append(terms, termsAt(append(slices.Clip(keys), key), typed[key])...)
		}
	case []any:
		for _, item := range typed {
			terms = append(terms, Term{Keys: keys, Value: item, IsItem: true})
		}
	default:
		terms = []Term{{Keys: keys, Value: value}}
	}
	return terms
}

// Subtract takes one live term away for each shipped one, and reports whether each had one.
func Subtract(live, shipped []Term) (rest []Term, complete bool) {
	taken, shipped := make([]bool, len(live)), slices.Clone(shipped)
	// A short item also matches a longer one of another's, so equal ones are paired first.
	for _, matches := range []func(shipped, live any) bool{reflect.DeepEqual, Matches} {
		shipped = slices.DeleteFunc(shipped, func(term Term) bool {
			for n, other := range live {
				if !taken[n] && slices.Equal(term.Keys, other.Keys) && matches(term.Value, other.Value) {
					taken[n] = true
					return true
				}
			}
			return false
		})
	}
	first := slices.Index(taken, true)
	for n, term := range live {
		if !taken[n] {
			term.Leads = term.Leads || (n < first && slices.Equal(term.Keys, live[first].Keys))
			rest = append(rest, term)
		}
	}
	return rest, len(shipped) == 0
}

// hasJustTheTerms reports whether live differs from sent at most in its order, and in fields that were added to its items.
func hasJustTheTerms(live, sent any) bool {
	rest, complete := Subtract(Terms(live), Terms(sent))
	return complete && len(rest) == 0
}

// AddTerms adds terms to a field of a map. A key that the field has keeps its value.
func AddTerms(parent map[string]any, field string, terms []Term) {
	leading := 0
	for _, term := range terms {
		path, value := append([]string{field}, term.Keys...), runtime.DeepCopyJSONValue(term.Value)
		items, _ := Value(parent, path...).([]any)
		switch {
		case term.Leads && term.IsItem:
			Set(parent, slices.Insert(items, min(leading, len(items)), value), path...)
			leading++
		case term.IsItem:
			Set(parent, append(items, value), path...)
		case Value(parent, path...) == nil:
			Set(parent, value, path...)
		}
	}
}

// Whole is a selector or a list that the server keeps as one value, and that a platform may add to.
type Whole struct {
	Path  FieldPath
	Value any
	// ByControllers means that programs hold it, and neither a person nor an installer.
	ByControllers bool
}

// Wholes returns those of a live object.
func Wholes(live *Object) (wholes []Whole) {
	ref := RefOf(live)
	var walk func(path FieldPath, value any, held holders)
	walk = func(path FieldPath, value any, held holders) {
		_, isList := value.([]any)
		_, isMap := value.(map[string]any)
		if !isList && !isMap {
			return
		}
		if held.isWhole() && takesAdditions(ref, path) && (isList || isSelector(path)) {
			wholes = append(wholes, Whole{Path: path, Value: value, ByControllers: held.areControllers()})
		}
		for _, part := range held.parts() {
			walk(path.with(part.element), part.in(value), held.below(part.key))
		}
	}
	walk(nil, live.Object, holdersOf(live))
	return wholes
}

func isSelector(path FieldPath) bool {
	return strings.HasSuffix(strings.ToLower(path.LastName()), "selector")
}

// takesAdditions is false where an added item changes what the shipped ones mean, or grants a right.
func takesAdditions(ref Ref, path FieldPath) bool {
	name := path.LastName()
	opensTraffic := ref.Kind == "NetworkPolicy" && (name == "ingress" || name == "egress")
	return name != "" && name != "args" && name != "command" && ref.Group != Role.Group && !ref.Is(CRD) && !opensTraffic
}

// HasControllers reports whether a program has written to an object, other than to its status.
func HasControllers(live *Object) bool {
	return slices.ContainsFunc(holdersOf(live), func(one holder) bool { return IsController(one.manager) })
}
