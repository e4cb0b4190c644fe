package generated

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

// The template functions that draw on randomness or the clock, by how long their result holds.
var (
	// randomTexts hold whatever their arguments are. A password stays when a later chart asks for a longer one.
	randomTexts = []string{"randAlpha", "randAlphaNum", "randAscii", "randBytes", "randNumeric", "shuffle", "uuidv4"}
	// hashes are made of their arguments, and hold for as long as those do.
	hashes = []string{"bcrypt", "encryptAES", "htpasswd"}
	// certificates hold until their names or their CA change, or their end is near.
	certificates = []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	}
)

const (
	clock = "now"
	// A number holds while it is in the range that is asked for, and a private key always.
	number     = "randInt"
	privateKey = "genPrivateKey"
)

// generator stands in for those functions. It answers a call with the first value that is offered for it and holds.
type generator struct {
	now time.Time
	// offered holds values by call. Fresh ones are next, and have never been in a cluster.
	offered map[string][]object.Generated
	fresh   map[string]object.Generated
	// trusts reports whether a call gets its offered value although its secret arguments have changed.
	trusts func(call string) bool
	// replays answers with the first value, unchecked.
	replays bool
	// differsFrom holds values that a new one must not be equal to.
	differsFrom map[string]object.Generated

	// used are the results of the last run, in the order of their first call. Drawn are the new ones among them, by call.
	used  []object.Generated
	drawn map[string]object.Generated
	index map[string]int
	// loops holds the items of the loops around each call.
	loops map[string][]*item
	// lists holds the items of each list that a counter has picked from, by its first element.
	lists map[*any][]item
	// open are the template files that are being run, outermost first.
	open []*openFile
	// renewed means that an offered certificate was made anew.
	renewed bool
	// mustRestart means that a value which this run has already used no longer holds.
	mustRestart bool
}

type openFile struct {
	name  string
	calls map[string]int
	loops []*item
}

func newGenerator(now time.Time) *generator {
	return &generator{now: now, offered: map[string][]object.Generated{}, trusts: func(string) bool { return false }}
}

// run renders, and does so again for as long as that finds a CA which must be renewed.
func (g *generator) run(run Run, marked bool) (Output, error) {
	for {
		if out, err := run(g.begin(), marked); !g.mustRestart {
			return out, err
		}
	}
}

// begin starts a run, and returns its template functions.
func (g *generator) begin() template.FuncMap {
	g.used, g.open, g.mustRestart = nil, []*openFile{{calls: map[string]int{}}}, false
	g.drawn, g.index, g.loops, g.lists = map[string]object.Generated{}, map[string]int{}, map[string][]*item{}, map[*any][]item{}
	originals := sprig.TxtFuncMap()
	originals[clock] = func() time.Time { return g.now.Round(0) }
	functions := template.FuncMap{enterFunction: g.enter, leaveFunction: g.leave, loopFunction: g.loop, pairsFunction: g.pairs, indexFunction: g.picked}
	for _, name := range slices.Concat(randomTexts, hashes, certificates, []string{clock, number, privateKey}) {
		original := reflect.ValueOf(originals[name])
		// Reflection keeps each signature, of which the certificates' has a type that cannot be named here.
		functions[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			return g.call(name, original, arguments)
		}).Interface()
	}
	maps.Copy(functions, repeatableFunctions(originals, functions[clock].(func() time.Time)))
	return functions
}

func (g *generator) file() *openFile { return g.open[len(g.open)-1] }

func (g *generator) enter(file string) string {
	g.open = append(g.open, &openFile{name: file, calls: map[string]int{}})
	return ""
}

func (g *generator) leave() string {
	g.open = g.open[:len(g.open)-1]
	return ""
}

// nextCall names a call by its order, which holds only for one chart and its values. All calls of now are one.
func (g *generator) nextCall(function string) string {
	if function == clock {
		return clock
	}
	g.file().calls[function]++
	return fmt.Sprintf("%s %s %d", g.file().name, function, g.file().calls[function])
}

func (g *generator) call(function string, original reflect.Value, arguments []reflect.Value) []reflect.Value {
	r := requestOf(g.nextCall(function), function, arguments)
	results := make([]reflect.Value, original.Type().NumOut())
	for i := range results {
		results[i] = reflect.New(original.Type().Out(i)).Elem()
	}
	decodes := func(value object.Generated) bool {
		return json.Unmarshal(value.Value, results[0].Addr().Interface()) == nil
	}
	// A file that another includes for a checksum makes its calls a second time.
	if at, repeated := g.index[r.call]; repeated && decodes(g.used[at]) {
		return results
	}
	for _, value := range g.offered[r.call] {
		if value = r.withGivenKey(value); (g.replays || g.holds(value, r)) && decodes(value) {
			g.use(value, r)
			return results
		}
	}
	if g.dropKeylessCA(r) {
		return results
	}
	value, isFresh := g.fresh[r.call]
	if !isFresh || !g.holds(value, r) || !decodes(value) {
		if results, value = g.draw(r, original, arguments); value.Value == nil {
			return results
		}
	}
	if offered := g.offered[r.call]; len(offered) > 0 && slices.Contains(certificates, function) {
		value.Replaces, g.renewed = CertificateOf(offered[0]), true
	}
	g.drawn[r.call] = g.use(value, r)
	return results
}

// draw calls the real function. The value is empty if that fails.
func (g *generator) draw(r request, original reflect.Value, arguments []reflect.Value) (results []reflect.Value, value object.Generated) {
	// A small range may give the same value again.
	const attempts = 32
	for range attempts {
		if results = original.Call(arguments); len(results) > 1 && !results[1].IsNil() {
			return results, object.Generated{}
		}
		value.Value, _ = json.Marshal(results[0].Interface()) // Texts, numbers and times always encode.
		if !slices.Equal(value.Value, g.differsFrom[r.call].Value) {
			break
		}
	}
	return results, value
}

func (g *generator) use(value object.Generated, r request) object.Generated {
	value.Call, value.Function, value.Arguments = r.call, r.function, r.digest()
	g.index[r.call], g.used = len(g.used), append(g.used, value)
	if r.function != clock {
		g.loops[r.call] = slices.Clone(g.file().loops)
	}
	return value
}

// holds reports whether a value still answers a request.
func (g *generator) holds(value object.Generated, r request) bool {
	switch {
	case r.function == number:
		var drawn int
		return json.Unmarshal(value.Value, &drawn) == nil && r.arguments[0].(int) <= drawn && drawn < r.arguments[1].(int)
	case slices.Contains(certificates, r.function):
		c := pairOf(value)
		return !c.isEnding(g.now) && (value.Arguments == r.digest() || (value.Arguments == "" && c.fits(r, g.trusts(r.call))))
	case slices.Contains(hashes, r.function):
		return value.Arguments == r.digest() || g.trusts(r.call) || (value.Arguments == "" && isHashOf(value, r))
	}
	return true
}

// request is a call with its arguments.
type request struct {
	call, function string
	arguments      []any
}

func requestOf(call, function string, arguments []reflect.Value) request {
	r := request{call: call, function: function}
	for _, argument := range arguments {
		// A certificate stays when a later chart asks for a longer life.
		if !slices.Contains(certificates, function) || argument.Kind() != reflect.Int {
			r.arguments = append(r.arguments, argument.Interface())
		}
	}
	return r
}

// digest is the same for equal arguments, whatever their Go types are.
func (r request) digest() string {
	encoded, _ := json.Marshal(r.arguments)
	return digestOf(fmt.Sprintf("%s %#v", r.function, string(encoded)))
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }

// Replay returns template functions that give each call its value. A hash is a stand-in that changes with its arguments.
// That is for runs which only show what depends on what.
func Replay(values []object.Generated, now time.Time) template.FuncMap {
	g := newGenerator(now)
	g.replays = true
	for _, value := range values {
		g.offered[value.Call] = []object.Generated{value}
	}
	functions := g.begin()
	functions["bcrypt"] = digestOf
	functions["htpasswd"] = func(user, password string) string { return user + ":" + digestOf(password) }
	functions["encryptAES"] = func(key, text string) string { return digestOf(key + text) }
	return functions
}
