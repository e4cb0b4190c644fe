package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/staged-installer/installer/internal/object"
)

// The functions with which a template marks its start and its end.
const (
	enterFunction = "stagedInstallerEnter"
	leaveFunction = "stagedInstallerLeave"
)

// The template functions that draw on randomness or the clock, by how long their result holds.
var (
	// randomTexts hold whatever their arguments are. A password stays when a later chart asks for a longer one.
	randomTexts = []string{"randAlpha", "randAlphaNum", "randAscii", "randBytes", "randNumeric", "uuidv4"}
	// derived hold for as long as their arguments do.
	derived = []string{"bcrypt", "encryptAES", "genPrivateKey", "htpasswd", "randInt", "shuffle"}
	// certificates hold until their names or their CA change, or their end is near.
	certificates = []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	}
)

const clock = "now"

// generator stands in for those functions. It answers a call with its kept result, and makes one where there is none.
type generator struct {
	// kept holds the results by call, and grows with each new one.
	kept map[string]object.Generated
	now  time.Time

	// used are the results of the last run, in the order of their first call.
	used []object.Generated
	// open are the template files that are being run, outermost first.
	open []openFile
	// renewed means that a kept certificate was made anew.
	renewed bool
	// mustRestart means that a result which this run has already used no longer holds.
	mustRestart bool
}

type openFile struct {
	name  string
	calls map[string]int
}

func newGenerator(kept []object.Generated, now time.Time) *generator {
	g := &generator{kept: map[string]object.Generated{}, now: now}
	for _, value := range kept {
		if value.Call != "" {
			g.kept[value.Call] = value
		}
	}
	return g
}

// begin starts a run, and returns its template functions.
func (g *generator) begin() template.FuncMap {
	g.used, g.open, g.mustRestart = nil, []openFile{{calls: map[string]int{}}}, false
	originals := sprig.TxtFuncMap()
	originals[clock] = func() time.Time { return g.now.Round(0) }
	functions := template.FuncMap{enterFunction: g.enter, leaveFunction: g.leave}
	for _, name := range slices.Concat(randomTexts, derived, certificates, []string{clock}) {
		original := reflect.ValueOf(originals[name])
		// Reflection keeps each signature, of which the certificates' has a type that cannot be named here.
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			return g.call(name, original, arguments)
		}).Interface()
	}
	maps.Copy(functions, repeatableFunctions(originals, functions[clock].(func() time.Time)))
	return functions
}

func (g *generator) enter(file string) string {
	g.open = append(g.open, openFile{name: file, calls: map[string]int{}})
	return ""
}

func (g *generator) leave() string {
	g.open = g.open[:len(g.open)-1]
	return ""
}

// nextCall names a call. All calls of now are one, so that a chart has a single time.
func (g *generator) nextCall(function string) string {
	if function == clock {
		return clock
	}
	file := g.open[len(g.open)-1]
	file.calls[function]++
	return fmt.Sprintf("%s %s %d", file.name, function, file.calls[function])
}

func (g *generator) call(function string, original reflect.Value, arguments []reflect.Value) []reflect.Value {
	call, request := g.nextCall(function), requestOf(function, arguments)
	results := make([]reflect.Value, original.Type().NumOut())
	for i := range results {
		results[i] = reflect.New(original.Type().Out(i)).Elem()
	}
	value, isKept := g.kept[call]
	if !isKept || !g.holds(value, request) || json.Unmarshal(value.Value, results[0].Addr().Interface()) != nil {
		if g.dropKeylessCA(request) {
			return results
		}
		if results = original.Call(arguments); len(results) > 1 && !results[1].IsNil() {
			return results
		}
		if isKept && slices.Contains(certificates, function) {
			value.Replaces, g.renewed = certificateOf(value).Cert, true
		}
		value.Value, _ = json.Marshal(results[0].Interface()) // Texts, numbers and times always encode.
	}
	value.Call, value.Function, value.Arguments = call, function, request.digest()
	if g.kept[call] = value; !slices.ContainsFunc(g.used, func(used object.Generated) bool { return used.Call == call }) {
		g.used = append(g.used, value)
	}
	return results
}

// request is a call's function and arguments.
type request struct {
	function  string
	arguments []any
}

func requestOf(function string, arguments []reflect.Value) request {
	r := request{function: function}
	for _, argument := range arguments {
		// A certificate stays when a later chart asks for a longer life.
		if !slices.Contains(certificates, function) || argument.Kind() != reflect.Int {
			r.arguments = append(r.arguments, argument.Interface())
		}
	}
	return r
}

func (r request) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %#v", r.function, textual(r.arguments))))[:16]
}

// textual gives equal arguments one form, whatever their Go types are.
func textual(arguments []any) string {
	encoded, _ := json.Marshal(arguments)
	return string(encoded)
}

// holds reports whether a kept result still answers a request.
func (g *generator) holds(value object.Generated, r request) bool {
	switch {
	case r.function == clock, slices.Contains(randomTexts, r.function):
		return true
	case slices.Contains(certificates, r.function) && certificateOf(value).isEnding(g.now):
		return false
	case value.Arguments == "":
		return fitsRequest(value, r)
	}
	return value.Arguments == r.digest()
}

// repeatableFunctions replace those whose result depends on the order of a map or the machine's time zone, or that read the clock.
func repeatableFunctions(originals template.FuncMap, now func() time.Time) template.FuncMap {
	inZone := func(layout string, when any, zone string) string {
		switch when.(type) {
		case time.Time, *time.Time, int, int32, int64:
		default:
			when = now() // Sprig takes anything else for the present.
		}
		return originals["dateInZone"].(func(string, any, string) string)(layout, when, zone)
	}
	date := func(layout string, when any) string {
		if instant, isTime := when.(time.Time); isTime {
			return instant.Format(layout)
		}
		return inZone(layout, when, "UTC")
	}
	return template.FuncMap{
		"date": date, "dateInZone": inZone, "date_in_zone": inZone,
		"htmlDate":       func(when any) string { return date(time.DateOnly, when) },
		"htmlDateInZone": func(when any, zone string) string { return inZone(time.DateOnly, when, zone) },
		"ago": func(when any) string {
			since, _ := time.Parse(time.RFC3339Nano, inZone(time.RFC3339Nano, when, "UTC"))
			return now().Sub(since).Round(time.Second).String()
		},
		"durationRound": func(span any) string {
			if since, isTime := span.(time.Time); isTime {
				span = int64(now().Sub(since))
			}
			return originals["durationRound"].(func(any) string)(span)
		},
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}
