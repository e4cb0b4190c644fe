package generated

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"text/template/parse"
)

// The functions with which a template marks its start, its end and its loops.
const (
	enterFunction = "stagedInstallerEnter"
	leaveFunction = "stagedInstallerLeave"
	loopFunction  = "stagedInstallerLoop"
	pairsFunction = "stagedInstallerPairs"
	indexFunction = "stagedInstallerIndex"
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
// So it does with what an index picks, which is the item of a loop that only counts.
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
		walk(tree.Root, func(node parse.Node) {
			switch typed := node.(type) {
			case *parse.RangeNode:
				markLoop(text, typed, marks)
			case *parse.CommandNode:
				markIndex(text, typed.Args, marks)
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

func markLoop(text []byte, loop *parse.RangeNode, marks map[int]string) {
	start, function := int(loop.Pipe.Pos), loopFunction
	if len(loop.Pipe.Decl) == 2 {
		function = pairsFunction
	}
	if end := pipeline.FindSubmatchIndex(text[start:]); end != nil {
		marks[start+end[2]] += " | " + function
	}
}

var (
	plainList    = regexp.MustCompile(`^[$.][\w.]*$`)
	plainCounter = regexp.MustCompile(`^(\$\w+|\.)$`)
)

// markIndex turns "index LIST $i" into "index LIST (mark LIST $i)".
func markIndex(text []byte, words []parse.Node, marks map[int]string) {
	if len(words) < 3 || words[0].String() != "index" {
		return
	}
	list, counter, at := words[1].String(), words[2].String(), int(words[2].Position())
	if plainList.MatchString(list) && plainCounter.MatchString(counter) && bytes.HasPrefix(text[at:], []byte(counter)) {
		marks[at] += "(" + indexFunction + " " + list + " "
		marks[at+len(counter)] = ")" + marks[at+len(counter)]
	}
}

func walk(node parse.Node, visit func(parse.Node)) {
	if reflect.ValueOf(node).IsNil() {
		return
	}
	visit(node)
	var children []parse.Node
	switch typed := node.(type) {
	case *parse.ListNode:
		children = typed.Nodes
	case *parse.RangeNode:
		children = []parse.Node{typed.Pipe, typed.List, typed.ElseList}
	case *parse.IfNode:
		children = []parse.Node{typed.Pipe, typed.List, typed.ElseList}
	case *parse.WithNode:
		children = []parse.Node{typed.Pipe, typed.List, typed.ElseList}
	case *parse.ActionNode:
		children = []parse.Node{typed.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{typed.Node}
	case *parse.CommandNode:
		children = typed.Args
	case *parse.PipeNode:
		for _, command := range typed.Cmds {
			children = append(children, command)
		}
	}
	for _, child := range children {
		walk(child, visit)
	}
}
