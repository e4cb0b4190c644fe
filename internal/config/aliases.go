package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

const (
	// freeAliasValues is what aliases may add however short the text is. It takes about 60 MiB once decoded.
	freeAliasValues = 400_000
	// bytesPerValue lets aliases add a little more than the text itself could hold.
	bytesPerValue = 8
	// mapValues is what a map counts for, since an empty one is as large as several texts.
	mapValues = 2
)

// ErrAliases means that aliases would expand to more than is safe to hold in memory.
var ErrAliases = errors.New("aliases expand to too many values, or an anchor holds itself; write them out or use fewer")

// AliasBudget bounds what aliases add to all the YAML of one input together. It is safe for concurrent use.
// The decoder's own bound is for each document, and ignores the length of text.
type AliasBudget struct{ spent atomic.Int64 }

// Earn raises the budget for a text that is about to be read.
func (b *AliasBudget) Earn(text []byte) { b.spent.Add(-int64(len(text) / bytesPerValue)) }

// Spend takes a document's aliases from the budget without expanding them. With an error it returns their line.
func (b *AliasBudget) Spend(root *yaml.Node) (line int, err error) { return b.spend(root, sizes{}) }

func (b *AliasBudget) spend(node *yaml.Node, known sizes) (line int, err error) {
	if node.Kind == yaml.AliasNode {
		if b.spent.Load() > freeAliasValues || b.spent.Add(known.of(node)) > freeAliasValues {
			return node.Line, ErrAliases
		}
	}
	for _, child := range node.Content {
		if line, err := b.spend(child, known); err != nil {
			return line, err
		}
	}
	return 0, nil
}

// sizes holds how many values each anchor stands for.
type sizes map[*yaml.Node]int64

func (s sizes) of(node *yaml.Node) int64 {
	const endless, bytesPerText = 1 << 40, 64
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if size, known := s[node]; known {
		return size
	}
	if node.Anchor != "" {
		s[node] = endless // That is what an anchor gets which holds itself.
	}
	size := int64(1 + len(node.Value)/bytesPerText)
	if node.Kind == yaml.MappingNode {
		size = mapValues
	}
	for _, child := range node.Content {
		size = min(size+s.of(child), endless)
	}
	if node.Anchor != "" {
		s[node] = size
	}
	return size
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
