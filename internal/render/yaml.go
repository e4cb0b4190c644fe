package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
)

const (
	maxDepth = 200
	// maxAliasNodes bounds what aliases may add to one document, against "billion laughs".
	maxAliasNodes = 200_000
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
	return c.decodeNode(root.Content[0])
}

func (c chunk) decodeNode(root *yaml.Node) (Decoded, error) {
	converter := converter{chunk: c}
	value, err := converter.value(root, 0)
	if err != nil {
		return Decoded{}, err
	}
	decoded, err := objectsIn(value, func(path ...string) string { return c.place(lineOf(root, path)) })
	decoded.Notices = append(converter.notices, decoded.Notices...)
	return decoded, err
}

func (c chunk) syntaxError(err error) error {
	if err == nil {
		return fmt.Errorf("%s: two documents without --- between them", c.place(1))
	}
	return config.SyntaxError(c.file, c.line, c.text, err)
}

// converter turns a YAML tree into JSON values the way kubectl does.
type converter struct {
	chunk
	notices    []string
	inAlias    int
	aliasNodes int
}

func (c *converter) value(node *yaml.Node, depth int) (any, error) {
	if c.inAlias > 0 {
		c.aliasNodes += 1 + len(node.Value)/64
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("%s: nested more than %d levels deep, or an anchor holds itself", c.place(node.Line), maxDepth)
	}
	if c.aliasNodes > maxAliasNodes {
		return nil, fmt.Errorf("%s: aliases expand to more than %d values; write them out or use fewer", c.place(node.Line), maxAliasNodes)
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, depth)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if items[i], err = c.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return c.scalar(node)
	}
}

func (c *converter) mapping(node *yaml.Node, depth int) (map[string]any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s: %s", c.place(key.Line), config.TemplateAdvice)
		}
		value, err := c.value(node.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if key.Tag == "!!merge" {
			merged = append(merged, asList(value)...)
			continue
		}
		if _, repeated := fields[key.Value]; repeated && c.inAlias == 0 {
			// Here "the last wins" would drop a whole object.
			if depth == 0 && (key.Value == "kind" || key.Value == "metadata") {
				return nil, fmt.Errorf("%s: a second %s in one document; put --- between objects", c.place(key.Line), key.Value)
			}
			c.notices = append(c.notices, fmt.Sprintf("%s: key %q is repeated; the last one wins", c.place(key.Line), key.Value))
		}
		fields[key.Value] = value
	}
	return fields, c.merge(fields, merged, node.Line)
}

func (c *converter) merge(fields map[string]any, sources []any, line int) error {
	for _, source := range sources {
		defaults, isMap := source.(map[string]any)
		if !isMap {
			return fmt.Errorf("%s: << must name a map or a list of maps", c.place(line))
		}
		for key, value := range defaults {
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
	}
	return nil
}

func asList(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// oldBooleans are words that kubectl, which reads YAML 1.1, takes for booleans.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (c *converter) scalar(node *yaml.Node) (any, error) {
	if flag, isBoolean := oldBooleans[node.Value]; isBoolean && node.Style == 0 {
		return flag, nil
	}
	if tag := node.ShortTag(); tag != "!!null" && tag != "!!bool" && tag != "!!int" && tag != "!!float" {
		return node.Value, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("%s: the value is not a %s", c.place(node.Line), node.Tag)
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("%s: JSON has no such number; put it in quotes", c.place(node.Line))
		}
		// The server returns 1.0 as 1, and the two must compare equal.
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return int64(number), nil
		}
	}
	return value, nil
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
	}
	return node.Line
}
