package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
)

func (c chunk) decodeYAML() (Decoded, error) {
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(c.text))
	if err := decoder.Decode(&root); err != nil {
		return Decoded{}, c.syntaxError(err)
	}
	// The parser stops after one value, so what follows would be lost without a word.
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) {
		return Decoded{}, c.syntaxError(err)
	}
	if isLongList(root.Content[0]) {
		return Decoded{}, tooManyObjects(c.place(1))
	}
	if line, err := c.aliases.Spend(&root); err != nil {
		return Decoded{}, fmt.Errorf("%s: %w", c.place(line), err)
	}
	return c.decodeNode(root.Content[0])
}

// isLongList finds a list of too many objects before they are decoded, which would take as much memory again.
func isLongList(node *yaml.Node) bool {
	var list struct {
		Kind  string
		Items yaml.Node
	}
	isLong := func(items *yaml.Node) bool {
		return items.Kind == yaml.SequenceNode && len(items.Content) > maxDocuments
	}
	return isLong(node) || (slices.ContainsFunc(node.Content, isLong) && node.Decode(&list) == nil &&
		strings.HasSuffix(list.Kind, "List") && isLong(&list.Items))
}

func (c chunk) decodeNode(root *yaml.Node) (Decoded, error) {
	dialect := dialect{chunk: c}
	root, err := dialect.adapt(root, 0)
	if err != nil {
		return Decoded{}, err
	}
	var value any
	if err := root.Decode(&value); err != nil {
		return Decoded{}, fmt.Errorf("%s: %w", c.place(root.Line), err)
	}
	decoded, err := objectsIn(withJSONNumbers(value), func(path ...string) string { return c.place(lineOf(root, path)) })
	decoded.Notices = append(dialect.notices, decoded.Notices...)
	return decoded, err
}

// withJSONNumbers gives numbers the types that they have in the API server's replies, so that the two compare equal.
func withJSONNumbers(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			typed[key] = withJSONNumbers(item)
		}
	case []any:
		for i, item := range typed {
			typed[i] = withJSONNumbers(item)
		}
	case int:
		return int64(typed)
	case uint64:
		return float64(typed)
	case float64:
		if typed == math.Trunc(typed) && math.Abs(typed) < 1<<53 {
			return int64(typed)
		}
	}
	return value
}

func (c chunk) syntaxError(err error) error {
	if err == nil {
		return fmt.Errorf("%s: two documents without --- between them", c.place(1))
	}
	return config.SyntaxError(c.file, c.line, c.text, err)
}

// lineOf returns the line of the field at path, or of the nearest thing above it.
func lineOf(node *yaml.Node, path []string) int {
	if node.Kind == yaml.DocumentNode && len(node.Content) > 0 {
		node = node.Content[0]
	}
	if len(path) == 0 {
		return node.Line
	}
	if index, err := strconv.Atoi(path[0]); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return lineOf(node.Content[index], path[1:])
	}
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		if node.Content[i].Value == path[0] {
			return lineOf(node.Content[i+1], path[1:])
		}
		if node.Content[i].Tag != "!!merge" {
			continue
		}
		for _, merged := range node.Content[i+1].Content {
			if line := lineOf(merged, path); line != merged.Line {
				return line
			}
		}
	}
	return node.Line
}
