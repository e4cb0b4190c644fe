package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

const (
	// freeAliasBytes is what aliases may add however short the text is. Kustomize holds some forty times as much.
	freeAliasBytes = 3 << 20
	// nodeBytes is what a key, a value, a list or a map counts for, beside its text.
	nodeBytes = 64
	// deepestAlias ends the count of an anchor that holds itself.
	deepestAlias = 1000
)

// ErrAliases means that aliases would expand to more than is safe to hold in memory.
var ErrAliases = errors.New("aliases expand to too many values, or an anchor holds itself; write them out or use fewer")

// AliasBudget bounds what aliases add to all the YAML of one input together. It is safe for concurrent use.
// The decoder's own bound is for each document, and ignores the length of text.
type AliasBudget struct{ spent atomic.Int64 }

// Earn lets aliases add as much again as a text that is about to be read.
func (b *AliasBudget) Earn(text []byte) { b.spent.Add(-int64(len(text))) }

// Spend takes a document's aliases from the budget without expanding them, and refuses one with too many values as it is.
// With an error it returns the line.
func (b *AliasBudget) Spend(root *yaml.Node) (line int, err error) {
	if err := checkValues(root); err != nil {
		return max(root.Line, 1), err
	}
	return b.spend(root, 0, false)
}

// spend follows aliases, which takes no longer than the budget lasts.
func (b *AliasBudget) spend(node *yaml.Node, depth int, aliased bool) (line int, err error) {
	if node.Kind == yaml.AliasNode {
		if _, err := b.spend(node.Alias, depth, true); err != nil {
			return node.Line, err
		}
		return 0, nil
	}
	if aliased && (depth > deepestAlias || b.spent.Add(printedSize(node, depth)) > freeAliasBytes) {
		return node.Line, ErrAliases
	}
	for _, child := range node.Content {
		if line, err := b.spend(child, depth+1, aliased); err != nil {
			return line, err
		}
	}
	return 0, nil
}

// printedSize counts JSON's escapes and YAML's indentation, each of which can be many times the text.
func printedSize(node *yaml.Node, depth int) int64 {
	escaped, _ := json.Marshal(node.Value) // Text always encodes.
	lines := strings.Count(node.Value, "\n")
	if indent := 2 * depth; indent > nodeBytes {
		lines += 1 + strings.Count(node.Value, " ") // This far to the right, a printer breaks the line at each space.
	}
	return int64(nodeBytes + len(escaped) + lines*2*depth)
}

var namedAnchor = regexp.MustCompile(`unknown anchor '([^']*)' referenced|anchor '[^']*' value contains itself`)

const aliasAdvice = "an alias names no earlier anchor; put a value that starts with * in quotes"

// WithoutAnchorNames rewords a library's error about an alias, since its name may be a password that starts with *.
func WithoutAnchorNames(err error) error {
	if err == nil || !namedAnchor.MatchString(err.Error()) {
		return err
	}
	return errors.New(namedAnchor.ReplaceAllLiteralString(err.Error(), aliasAdvice))
}

// unknownAliasError finds the line that the parser's error lacks. It returns nil for any other error.
func unknownAliasError(file string, firstLine int, text []byte, err error) error {
	match := namedAnchor.FindStringSubmatch(err.Error())
	if match == nil {
		return nil
	}
	line := firstLine
	alias := regexp.MustCompile(`(?m)^[^#\n]*?(^|[\s\[{,])\*` + regexp.QuoteMeta(match[1]) + `([^\w-]|$)`)
	if at := alias.FindSubmatchIndex(text); at != nil {
		line += strings.Count(string(text[:at[3]]), "\n")
	}
	return fmt.Errorf("%s:%d: %s", file, line, aliasAdvice)
}
