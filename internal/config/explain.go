package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The decoder gives its errors only as text.
var (
	lineAndCause = regexp.MustCompile(`(?s)^line (\d+): (.*)$`)
	unknownKey   = regexp.MustCompile(`(?s)^field (.*) not found in type config\.(\w+)$`)
	wrongType    = regexp.MustCompile(`(?s)^line (\d+): cannot unmarshal .* into (\S+)$`)
)

// mistake is one error of the decoder, in our words.
type mistake struct {
	line int
	text string
}

// explain rewords the decoder's errors to name the file, the line and the cure.
func explain(file string, root *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	mistakes := wrongTypes(root)
	for _, message := range messagesOf(err) {
		if match := lineAndCause.FindStringSubmatch(message); match != nil && !wrongType.MatchString(message) {
			line, _ := strconv.Atoi(match[1])
			mistakes = append(mistakes, mistake{line, withNearestKey(match[2])})
		}
	}
	if len(mistakes) == 0 {
		return fmt.Errorf("%s: %w", file, err)
	}
	slices.SortStableFunc(mistakes, func(a, b mistake) int { return a.line - b.line })
	var errs []error
	for _, m := range slices.Compact(mistakes) {
		errs = append(errs, fmt.Errorf("%s:%d: %s", file, m.line, m.text))
	}
	return errors.Join(errs...)
}

func messagesOf(err error) []string {
	if typeErr, found := errors.AsType[*yaml.TypeError](err); found {
		return typeErr.Errors
	}
	return nil
}

func withNearestKey(cause string) string {
	match := unknownKey.FindStringSubmatch(cause)
	if match == nil {
		return cause
	}
	var valid []string
	for _, entry := range []any{Installation{}, Release{}, Source{}, ValuesFrom{}, Image{}, Target{}, Patch{}, Ignore{}, Check{}} {
		if structure := reflect.TypeOf(entry); structure.Name() == match[2] {
			valid = slices.Collect(maps.Keys(Keys(structure)))
		}
	}
	return fmt.Sprintf("unknown key %q; the nearest valid key is %q", match[1], Nearest(match[1], valid))
}

// Keys returns a config type's fields by their keys.
func Keys(structure reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for field := range structure.Fields() {
		if field.IsExported() && field.Type != reflect.TypeFor[Place]() && field.Tag.Get("yaml") != "-" {
			keys[field.Tag.Get("yaml")] = field
		}
	}
	return keys
}

// wrongTypes names each value that has the wrong type. The decoder gives only a line, which may hold several
// values, so the tree is decoded once more with each value's index as its line.
func wrongTypes(root *yaml.Node) []mistake {
	values := valuesIn(root, "the file")
	for i, value := range values {
		value.node.Line = i
		defer func() { value.node.Line = value.line }()
	}
	var mistakes []mistake
	for _, message := range messagesOf(root.Decode(&Installation{})) {
		if match := wrongType.FindStringSubmatch(message); match != nil {
			i, _ := strconv.Atoi(match[1])
			mistakes = append(mistakes, mistake{values[i].line, values[i].name + " must be " + inWords(match[2])})
		}
	}
	return mistakes
}

func inWords(goType string) string {
	switch {
	case goType == "string":
		return "text; for several lines, start it with |"
	case goType == "bool":
		return "true or false"
	case goType == "time.Duration":
		return "a time such as 90s or 10m"
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	}
	return "a map of keys to values"
}

// value is a node of the file, with the name that an error gives it.
type value struct {
	node *yaml.Node
	name string
	line int
}

// valuesIn lists a node and all that is below it.
func valuesIn(node *yaml.Node, name string) []value {
	values := []value{{node: node, name: name, line: node.Line}}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			values = append(values, valuesIn(child, "an entry of "+name)...)
		case i%2 == 0:
			values = append(values, valuesIn(child, "a key")...)
		default:
			values = append(values, valuesIn(child, node.Content[i-1].Value)...)
		}
	}
	return values
}
