// Package generated keeps what a chart draws from randomness or the clock.
//
// A value belongs to its place: the object, the key, and the item of the loop in which it is drawn. Resolve takes four steps:
//
//  1. survey.go renders twice with new values. What differs are holes, and each hole is traced to the call that fills it.
//  2. choose.go gives each call the value that its holes have in the cluster (reading.go), or else in the record (places.go).
//  3. settle.go renders with those values. Where a live text cannot be made that way, as with a hash, it is pinned in (pins.go).
//  4. unclear.go names each place where a new value may be taking over from one that is in use. The run then stops.
//
// generator.go stands in for the template functions, and loops.go tells it which item a call is for.
package generated

import (
	"maps"
	"slices"
	"text/template"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// Run renders a chart once, with the functions in place of Helm's. Marked asks for templates that have been through MarkLoops.
type Run func(functions template.FuncMap, marked bool) (Output, error)

// Output is what one run has produced.
type Output struct {
	// Files holds the objects by the name of their template. They are shared between runs, so copy before a change.
	Files   map[string][]object.Document
	Notes   string
	Notices []string
	// Digest covers all text of the run.
	Digest string
	// NotFound are the objects that the chart has looked up in vain, as Kind/name. Unlisted are its own that a list of their kind lacked.
	NotFound, Unlisted map[string]bool
}

// Documents returns the objects in the order of their files.
func (o Output) Documents() (documents []object.Document) {
	for _, name := range slices.Sorted(maps.Keys(o.Files)) {
		documents = append(documents, o.Files[name]...)
	}
	return documents
}

// Known is all that tells which values a release has.
type Known struct {
	Now time.Time
	// Namespace is for objects that name none.
	Namespace string
	// Inputs identifies the chart and its values.
	Inputs string
	// Stored is what the release's revisions have kept, the newest first.
	Stored []object.Chart
	// Earlier are the objects of those revisions, and then those in Helm's record.
	Earlier []object.Document
	// Upgrades means that other inputs are known to be installed.
	Upgrades bool
	// Live returns the object of that kind, namespace and name, or nil. OwnSecrets returns the release's in a namespace.
	Live       func(apiVersion string, ref object.Ref) *object.Object
	OwnSecrets func(namespace string) []*object.Object
	// Regenerate names the places that get a new value, as OBJECT:KEY or OBJECT:KEY:ITEM.
	Regenerate []string
	// FindsInUse asks for Result.InUse.
	FindsInUse bool
}

// Result is a rendering with the values that the release should have.
type Result struct {
	Output
	// Values are those of the calls, and then the kept ones that no call has asked for.
	Values []object.Generated
	// Fields are the names of all leaves that change with any value.
	Fields []string
	// Pins must be put into copies of the objects, with Pin.
	Pins []object.Replacement
	// Replayed means that the values are just those of the revision with the same inputs.
	Replayed bool
	// Renewed means that a certificate was made anew.
	Renewed bool
	// Drawn are the places that have got a new value, and Regenerated those entries of Known.Regenerate that name a place.
	Drawn, Regenerated []string
	// Unclear is empty unless the objects must not be written.
	Unclear []Unclear
	InUse   []InUse
}

// Resolve renders a chart with the values that it should have. It runs the templates once if the inputs are those of a
// revision, and else a few times. Only values that show transformed add runs, by the logarithm of their number.
func Resolve(run Run, known Known) (Result, error) {
	past := newPast(known)
	first := newGenerator(known.Now)
	for call, value := range past.sameRun {
		first.offered[call] = []object.Generated{value}
	}
	out, err := first.run(run, false)
	switch {
	case err != nil:
		return Result{}, err
	case len(first.used) == 0:
		return Result{Output: out, Values: past.withSpares(nil), Replayed: len(past.sameRun) == 0}, nil
	case len(known.Regenerate) == 0 && !known.FindsInUse && past.repeats(first, out):
		return Result{Output: out, Values: past.withSpares(first.used), Fields: FieldsOf(past.same), Pins: past.same.Inherited, Replayed: true}, nil
	}
	s, err := newSurvey(run, known, first.drawn)
	if err != nil {
		return Result{}, err
	}
	r := &resolver{survey: s, past: past}
	r.choose()
	return r.settle()
}

// FieldsOf returns the names of the leaves that change with what a chart, which may be nil, has generated.
func FieldsOf(chart *object.Chart) []string {
	if chart == nil {
		return nil
	}
	fields := slices.Clone(chart.GeneratedFields)
	for _, value := range chart.Generated {
		if value.Call != "" {
			fields = append(fields, value.Fields...)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// Fields holds the names of leaves that are generated.
type Fields map[string]bool

// FieldsIn returns those of a chart, which may be nil.
func FieldsIn(chart *object.Chart) Fields { return setOf(FieldsOf(chart)) }

// Without returns what is the same in every rendering of an object.
func (f Fields) Without(o *object.Object) *object.Object {
	o = f.replace(o, func(leaf object.Leaf) { leaf.Set("generated") })
	if f.HasName(object.RefOf(o)) {
		o.SetName("generated")
	}
	return o
}

// AsIn returns an object with the generated leaves that its live form has.
func (f Fields) AsIn(o, live *object.Object) *object.Object {
	theirs := object.LeafTexts(live)
	return f.replace(o, func(leaf object.Leaf) {
		if text, exists := theirs[leaf.Path]; exists {
			leaf.Set(text)
		}
	})
}

// HasName reports whether another rendering may give an object another name.
func (f Fields) HasName(ref object.Ref) bool { return f[ref.Kind+" name"] }

func (f Fields) replace(o *object.Object, change func(object.Leaf)) *object.Object {
	if len(f) == 0 {
		return o
	}
	changed := o.DeepCopy()
	for _, leaf := range object.Leaves(changed) {
		if f[object.LeafName(o, leaf.Path)] {
			change(leaf)
		}
	}
	return changed
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}
