package object

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Difference is a place in which a live object is not as it is sent.
type Difference struct {
	Path FieldPath
	// Live is what the object has there. Of a list or a map it holds only the parts that differ.
	Live any
	// Unsent marks a field that is not sent, and that an apply would remove.
	Unsent bool
	// Slight means that a default or a spelling of the server's may be all there is to it.
	Slight bool
}

// Differences compares values, whoever owns them. Fields and keyed items that others have added are passed over.
// It needs neither a dry-run nor the schema: managedFields show which lists have keys.
func Differences(sent, live *Object, manager string) []Difference {
	c := comparison{ref: RefOf(sent), manager: manager, isWritten: holdersOf(live).include(manager)}
	c.fields(nil, withoutIdentity(sent), live.Object, holdersOf(live))
	return c.found
}

// withoutIdentity leaves out the fields that name an object, since no manager owns them.
func withoutIdentity(o *Object) map[string]any {
	fields, metadata := maps.Clone(o.Object), maps.Clone(Map(o.Object, "metadata"))
	for _, name := range []string{"name", "namespace", "generateName"} {
		delete(metadata, name)
	}
	fields["metadata"] = metadata
	delete(fields, "apiVersion")
	delete(fields, "kind")
	return fields
}

// comparison descends through a sent object, its live form and its managers together.
type comparison struct {
	ref     Ref
	manager string
	// isWritten is false if the manager holds nothing, as after a restore. Then nobody has added anything to its values.
	isWritten bool
	found     []Difference
}

func (c *comparison) value(path FieldPath, sent, live any, held holders) {
	sentFields, sentMap := sent.(map[string]any)
	liveFields, liveMap := live.(map[string]any)
	sentItems, sentList := sent.([]any)
	_, liveList := live.([]any)
	switch {
	case sent == nil:
	case sentMap && liveMap && !held.isWhole():
		c.fields(path, sentFields, liveFields, held)
	case sentList && liveList && len(held) == 0 && Resembles(sent, live):
		// Its managers are lost, and with them the list's keys.
	case sentList && liveList && len(held) > 0 && !held.isWhole():
		c.items(path, sentItems, live, held)
	default:
		c.whole(path, sent, live, held)
	}
}

func (c *comparison) fields(path FieldPath, sent, live map[string]any, held holders) {
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		c.value(path.Field(name), sent[name], live[name], held.below("f:"+name))
	}
	c.unsent(path, sent, live, held, held.parts())
}

func (c *comparison) items(path FieldPath, sent []any, live any, held holders) {
	parts := held.parts()
	for _, item := range sent {
		at := slices.IndexFunc(parts, func(part heldPart) bool { return selectsItem(part.element, item) })
		if at >= 0 {
			c.value(path.with(parts[at].element), item, parts[at].in(live), held.below(parts[at].key))
		} else if !holdsAll(live, []any{item}) {
			c.found = append(c.found, Difference{Path: path, Live: map[string]any{"lacks": item}})
		}
	}
	c.unsent(path, sent, live, held, parts)
}

// unsent finds what the manager alone has applied, and no longer sends.
func (c *comparison) unsent(path FieldPath, sent, live any, held holders, parts []heldPart) {
	for _, part := range parts {
		if part.in(sent) != nil {
			continue
		}
		fields, _ := sent.(map[string]any)
		_, isNull := fields[strings.TrimPrefix(part.key, "f:")]
		owners, value := held.below(part.key), part.in(live)
		if len(owners) == 1 && owners[0].manager == c.manager && owners[0].applied && value != nil {
			c.found = append(c.found, Difference{Path: path.with(part.element), Live: value, Unsent: true, Slight: isNull || isBlank(value)})
		}
	}
}

// whole compares what the server keeps as one value.
func (c *comparison) whole(path FieldPath, sent, live any, held holders) {
	if reflect.DeepEqual(sent, live) {
		return // This is much quicker than delta, above all for the schemas of a CRD.
	}
	differing, differs := delta(sent, live)
	if !differs || (c.isWritten && held.areControllers() && takesAdditions(c.ref, path) && hasJustTheTerms(live, sent)) {
		return
	}
	isLeftOut := live == nil && isBlank(sent)
	c.found = append(c.found, Difference{Path: path, Live: differing, Slight: isLeftOut || (held.include(c.manager) && Resembles(sent, live))})
}

// isBlank reports whether a value is a map or a list with nothing in it.
func isBlank(value any) bool {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	return (isMap || isList) && len(fields)+len(items) == 0
}

// delta returns the parts of live that are not as in sent.
func delta(sent, live any) (differing any, differs bool) {
	sentParts, liveParts := partsOf(sent), partsOf(live)
	if sentParts == nil || liveParts == nil {
		return live, !reflect.DeepEqual(sent, live) && !isSameNumber(sent, live)
	}
	parts := map[string]any{}
	for name, value := range sentParts {
		if part, differs := delta(value, liveParts[name]); differs {
			parts[name] = part
		}
	}
	for name, value := range liveParts {
		if _, isSent := sentParts[name]; !isSent {
			parts[name] = value
		}
	}
	return parts, len(parts) > 0
}

// partsOf returns a map as it is, a list by its indexes, and nil for any other value.
func partsOf(value any) map[string]any {
	parts, _ := value.(map[string]any)
	if items, isList := value.([]any); isList {
		parts = make(map[string]any, len(items))
		for n, item := range items {
			parts[strconv.Itoa(n)] = item
		}
	}
	return parts
}

// isSameNumber knows that the server stores 1.0 as 1.
func isSameNumber(sent, live any) bool {
	whole, isWhole := live.(int64)
	return isWhole && sent == any(float64(whole))
}

// Resembles reports whether live is what the server's defaults and spellings could make of sent.
func Resembles(sent, live any) bool {
	return !slices.ContainsFunc(Compare(sent, live), Change.isNoSpelling)
}
