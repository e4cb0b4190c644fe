package render

import (
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
)

const (
	maxDepth = 200
	// maxKeys bounds the maps that the decoder gets, since it compares each key with every other.
	maxKeys = 100
)

// dialect adapts a parsed document where manifests differ from the YAML 1.2 that the decoder reads.
// sigs.k8s.io/yaml needs no adapting, but keeps no lines and turns a key such as "on" into "true".
type dialect struct {
	chunk
	notices []string
}

func (d *dialect) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: %s", d.place(node.Line), fmt.Sprintf(format, args...))
}

// adapt returns the node to decode in place of node.
func (d *dialect) adapt(node *yaml.Node, depth int) (_ *yaml.Node, err error) {
	switch {
	case depth > maxDepth:
		return nil, d.errorAt(node, "nested more than %d levels deep", maxDepth)
	case node.Kind == yaml.AliasNode:
		return d.adapt(node.Alias, depth+1)
	case node.Kind == yaml.ScalarNode:
		return d.scalar(node)
	}
	isMap := node.Kind == yaml.MappingNode
	for i, child := range node.Content {
		if isMap && i%2 == 0 {
			child, err = d.key(child)
		} else {
			child, err = d.adapt(child, depth+1)
		}
		if err != nil {
			return nil, err
		}
		node.Content[i] = child
	}
	if isMap {
		err = d.removeRepeatedKeys(node, depth == 0)
	}
	return node, err
}

func scalarAt(node *yaml.Node, tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value, Line: node.Line}
}

// key makes a key text, as JSON has no other keys.
func (d *dialect) key(node *yaml.Node) (*yaml.Node, error) {
	switch {
	case node.Kind == yaml.AliasNode:
		return d.key(node.Alias)
	case node.Kind != yaml.ScalarNode:
		return nil, d.errorAt(node, "%s", config.TemplateAdvice)
	case node.Tag == "!!str", node.Tag == "!!merge":
		return node, nil
	}
	return scalarAt(node, "!!str", node.Value), nil
}

// oldBooleans are the words that kubectl, which reads YAML 1.1, takes for booleans.
var oldBooleans = map[string]string{
	"y": "true", "Y": "true", "yes": "true", "Yes": "true", "YES": "true", "on": "true", "On": "true", "ON": "true",
	"n": "false", "N": "false", "no": "false", "No": "false", "NO": "false", "off": "false", "Off": "false", "OFF": "false",
}

// scalar leaves only the types that JSON has, so a date stays text.
func (d *dialect) scalar(node *yaml.Node) (*yaml.Node, error) {
	if boolean, found := oldBooleans[node.Value]; found && node.Style == 0 {
		return scalarAt(node, "!!bool", boolean), nil
	}
	switch node.ShortTag() {
	case "!!str":
		return node, nil
	case "!!null", "!!bool", "!!int", "!!float":
		// The decoder's own error would quote the value, which may be a Secret's.
		var value any
		if node.Decode(&value) != nil {
			return nil, d.errorAt(node, "the value is not a %s", node.Tag)
		}
		if number, _ := value.(float64); math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, d.errorAt(node, "JSON has no such number; put it in quotes")
		}
		return node, nil
	}
	return scalarAt(node, "!!str", node.Value), nil
}

// removeRepeatedKeys keeps a key's last value and joins all merge keys into one, since the decoder refuses repeats.
func (d *dialect) removeRepeatedKeys(mapping *yaml.Node, isTop bool) error {
	var merged []*yaml.Node
	kept := make([]*yaml.Node, 0, len(mapping.Content))
	valueAt := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		switch at, repeated := valueAt[key.Value]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case !repeated:
			kept = append(kept, key, value)
			valueAt[key.Value] = len(kept) - 1
		case isTop && (key.Value == "kind" || key.Value == "metadata"):
			// To let the last one win would drop a whole object.
			return d.errorAt(key, "a second %s in one document; put --- between objects", key.Value)
		default:
			kept[at] = value
			d.notices = append(d.notices, d.errorAt(key, "key %q is repeated; the last one wins", key.Value).Error())
		}
	}
	if slices.ContainsFunc(merged, func(node *yaml.Node) bool { return node.Kind != yaml.MappingNode }) {
		return d.errorAt(mapping, "<< must name a map or a list of maps")
	}
	mapping.Content = withMerges(kept, merged)
	return nil
}

// withMerges returns a map's content with at most one merge key. A large map is merged from parts.
func withMerges(pairs, merged []*yaml.Node) []*yaml.Node {
	if len(pairs) > 2*maxKeys {
		var parts []*yaml.Node
		for part := range slices.Chunk(pairs, 2*maxKeys) {
			parts = append(parts, &yaml.Node{Kind: yaml.MappingNode, Content: part})
		}
		pairs, merged = nil, append(parts, merged...)
	}
	if len(merged) == 0 {
		return pairs
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}
	return append([]*yaml.Node{key, {Kind: yaml.SequenceNode, Content: merged}}, pairs...)
}
