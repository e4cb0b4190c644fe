package generated

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// The functions with which a template marks its start, its end and its loops.
const (
	enterFunction = "stagedInstallerEnter"
	leaveFunction = "stagedInstallerLeave"
	loopFunction  = "stagedInstallerLoop"
	pairsFunction = "stagedInstallerPairs"
)

// MarkFile makes a template say when it starts and ends, also where another includes it for a checksum.
// Neither mark adds a line or any text.
func MarkFile(name string, text []byte) []byte {
	start := []byte("{{" + enterFunction + " ")
	// A mark would become a part of an action that is left open, and so give an error that misleads.
	endsOpen := bytes.HasSuffix(text, []byte("{")) || bytes.LastIndex(text, []byte("{{")) > bytes.LastIndex(text, []byte("}}"))
	if endsOpen || bytes.HasPrefix(text, start) {
		return text
	}
	return fmt.Appendf(start, "%s}}%s{{%s}}", strconv.Quote(name), text, leaveFunction)
}

// pipeline matches from the start of an action's pipeline to its end.
var pipeline = regexp.MustCompile("^(?:\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])*'|`[^`]*`|[^\"'`])*?(\\s-}}|}})")

// MarkLoops passes what each loop of a template ranges over through a function, which then knows the item of each call.
func MarkLoops(text []byte) []byte {
	if !bytes.Contains(text, []byte("range")) {
		return text
	}
	tree, trees := parse.New("template"), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(text), "", "", trees); err != nil {
		return text // Helm reports it.
	}
	marks := map[int]string{}
	for _, tree := range trees {
		eachLoop(tree.Root, func(loop *parse.RangeNode) {
			start, function := int(loop.Pipe.Pos), loopFunction
			if len(loop.Pipe.Decl) == 2 {
				function = pairsFunction
			}
			if end := pipeline.FindSubmatchIndex(text[start:]); end != nil {
				marks[start+end[2]] = " | " + function
			}
		})
	}
	var marked []byte
	done := 0
	for _, at := range slices.Sorted(maps.Keys(marks)) {
		marked, done = append(append(marked, text[done:at]...), marks[at]...), at
	}
	return append(marked, text[done:]...)
}

func eachLoop(list *parse.ListNode, visit func(*parse.RangeNode)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch typed := node.(type) {
		case *parse.RangeNode:
			visit(typed)
			branch = typed.BranchNode
		case *parse.IfNode:
			branch = typed.BranchNode
		case *parse.WithNode:
			branch = typed.BranchNode
		}
		eachLoop(branch.List, visit)
		eachLoop(branch.ElseList, visit)
	}
}

// item is what a loop is at.
type item struct {
	// labels tell it from the others: a map's key, a list's text, the item's name, or else all its texts.
	labels []string
	// counted means that it has only a number, which another item may have tomorrow.
	counted bool
}

// nameKeys are those under which an item of a list has its name, the surest first.
var nameKeys = []string{"name", "username", "userName", "user", "login", "id"}

func itemOf(key, element any) item {
	if name, isKey := key.(string); isKey {
		return item{labels: []string{name}}
	}
	var parts []any
	switch typed := element.(type) {
	case int:
		key = typed
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			parts = append(parts, typed[name])
		}
		if at := slices.IndexFunc(nameKeys, func(name string) bool { return labelOf(typed[name]) != "" }); at >= 0 {
			parts = []any{typed[nameKeys[at]]}
			// Two users of one name may differ in where they are.
			parts = append(parts, typed["namespace"], typed["host"])
		}
	case []any:
		parts = typed
	default:
		parts = []any{element}
	}
	var it item
	for _, part := range parts {
		if label := labelOf(part); label != "" {
			it.labels = append(it.labels, label)
		}
	}
	if len(it.labels) == 0 {
		return item{labels: []string{fmt.Sprint(key)}, counted: true}
	}
	return it
}

func labelOf(value any) string {
	switch value.(type) {
	case string, int64, float64:
		return strings.TrimSpace(fmt.Sprint(value))
	}
	return ""
}

// pairs is for a loop with a key and an element. What is no list or map with items is left to the template engine.
func (g *generator) pairs(over any) any {
	list := reflect.ValueOf(over)
	isMap := list.Kind() == reflect.Map && list.Type().Key().Kind() == reflect.String
	if (!isMap && list.Kind() != reflect.Slice) || list.Len() == 0 {
		return over
	}
	var keys, elements []any
	if isMap {
		sorted := slices.SortedFunc(slices.Values(list.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range sorted {
			keys, elements = append(keys, key.Interface()), append(elements, list.MapIndex(key).Interface())
		}
	} else {
		for i := range list.Len() {
			keys, elements = append(keys, i), append(elements, list.Index(i).Interface())
		}
	}
	return iter.Seq2[any, any](func(yield func(any, any) bool) {
		file := g.file()
		outer := slices.Clip(file.loops)
		defer func() { file.loops = outer }()
		for i, key := range keys {
			if file.loops = append(outer, itemOf(key, elements[i])); !yield(key, elements[i]) {
				return
			}
		}
	})
}

// loop is for a loop with the element alone.
func (g *generator) loop(over any) any {
	pairs, isMarked := g.pairs(over).(iter.Seq2[any, any])
	if !isMarked {
		return over
	}
	return iter.Seq[any](func(yield func(any) bool) {
		pairs(func(_, element any) bool { return yield(element) })
	})
}
