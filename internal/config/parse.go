package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Parse decodes a file strictly, and reports all its errors at once.
func Parse(file string, content []byte) (*Installation, error) {
	text, err := PlainText(file, content)
	if err != nil {
		return nil, err
	}
	root, err := onlyDocument(file, text)
	if err != nil {
		return nil, err
	}
	installation := &Installation{}
	// Decoding comes first, since it is what bounds the expansion of aliases.
	decodeErr := root.Decode(installation)
	if _, mistyped := errors.AsType[*yaml.TypeError](decodeErr); decodeErr != nil && !mistyped {
		return nil, placed(file, decodeErr)
	}
	w := walker{file: file}
	if w.walk(root, reflect.ValueOf(installation).Elem(), "the file"); len(w.errs) > 0 {
		return nil, errors.Join(w.errs...)
	}
	if decodeErr != nil {
		return nil, placed(file, decodeErr)
	}
	return installation, installation.validate(file)
}

// IsInstallation reports whether a file is installer.yaml. A ConfigMap that holds one is not.
func IsInstallation(content []byte) bool {
	const largest = 1 << 20
	if len(content) > largest {
		return false
	}
	text, err := PlainText("", content)
	if err != nil || !bytes.Contains(text, []byte(APIVersion)) {
		return false
	}
	var header struct {
		APIVersion string `yaml:"apiVersion"`
	}
	root, err := onlyDocument("", text)
	return err == nil && root.Decode(&header) == nil && header.APIVersion == APIVersion
}

// onlyDocument parses text, in which only empty documents may follow the first.
func onlyDocument(file string, text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s: the file is empty; it needs apiVersion, kind and releases", file)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, SyntaxError(file, 1, text, err)
		case root == nil:
			root = document.Content[0]
		case document.Content[0].Tag != "!!null":
			return nil, fmt.Errorf("%s:%d: a second document; list all releases in one", file, document.Line)
		}
	}
}

var parserLine = regexp.MustCompile(`(?m)^\s*(?:yaml: )?line (\d+): `)

// placed rewrites the parser's "line 3" as "file:3".
func placed(file string, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n")
	if !parserLine.MatchString(text) {
		return fmt.Errorf("%s: %w", file, err)
	}
	return errors.New(parserLine.ReplaceAllString(text, strings.ReplaceAll(file, "$", "$$")+":$1: "))
}

// walker goes through the YAML tree beside the decoded value. It finds unknown keys and wrong shapes, and notes places.
type walker struct {
	file string
	errs []error
}

func (w *walker) fail(node *yaml.Node, format string, args ...any) {
	w.errs = append(w.errs, fmt.Errorf("%s:%d: %s", w.file, node.Line, fmt.Sprintf(format, args...)))
}

func (w *walker) walk(node *yaml.Node, value reflect.Value, name string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" || value.Type() == reflect.TypeFor[yaml.Node]() {
		return
	}
	if value.Kind() == reflect.Pointer {
		w.walk(node, reflect.New(value.Type().Elem()).Elem(), name)
		return
	}
	if kind, words := shapeOf(value.Type()); node.Kind != kind || (kind == yaml.ScalarNode && node.Decode(reflect.New(value.Type()).Interface()) != nil) {
		w.fail(node, "%s must be %s", name, words)
		return
	}
	switch value.Kind() {
	case reflect.Struct:
		if place := value.FieldByName("Place"); place.IsValid() {
			place.SetString(fmt.Sprintf("%s:%d", w.file, node.Line))
		}
		w.fields(node, value)
	case reflect.Map:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Tag != "!!merge" {
				w.walk(pair[1], reflect.New(value.Type().Elem()).Elem(), pair[0].Value)
			}
		}
	case reflect.Slice:
		w.items(node, value, name)
	}
}

func (w *walker) items(node *yaml.Node, list reflect.Value, name string) {
	for i, item := range node.Content {
		target := reflect.New(list.Type().Elem()).Elem()
		if list.Len() == len(node.Content) {
			target = list.Index(i)
		}
		if item.Tag == "!!null" {
			w.fail(item, "an entry of %s is empty; remove it", name)
		}
		w.walk(item, target, "an entry of "+name)
	}
}

func (w *walker) fields(node *yaml.Node, value reflect.Value) {
	keys := Keys(value.Type())
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		field, known := keys[key.Value]
		switch {
		case key.Tag == "!!merge":
			w.merged(pair[1], value.Type())
		case known:
			w.walk(pair[1], value.FieldByIndex(field.Index), key.Value)
		default:
			w.fail(key, "unknown key %q; the nearest valid key is %q", key.Value, Nearest(key.Value, slices.Collect(maps.Keys(keys))))
		}
	}
}

// merged checks what a merge key brings in: a map, or a list of maps.
func (w *walker) merged(node *yaml.Node, structure reflect.Type) {
	if node.Kind == yaml.SequenceNode {
		structure = reflect.SliceOf(structure)
	}
	w.walk(node, reflect.New(structure).Elem(), "<<")
}

// Keys returns a config type's fields by their keys.
func Keys(structure reflect.Type) map[string]reflect.StructField {
	keys := map[string]reflect.StructField{}
	for field := range structure.Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			keys[key] = field
		}
	}
	return keys
}

func shapeOf(t reflect.Type) (yaml.Kind, string) {
	switch {
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return yaml.MappingNode, "a map of keys to values"
	case t.Kind() == reflect.Slice:
		return yaml.SequenceNode, "a list"
	case t.Kind() == reflect.Bool:
		return yaml.ScalarNode, "true or false"
	case t == reflect.TypeFor[time.Duration]():
		return yaml.ScalarNode, "a time such as 90s or 10m"
	}
	return yaml.ScalarNode, "text; for several lines, start it with |"
}

// Nearest returns the choice that needs the fewest changed letters.
func Nearest(word string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return slices.MinFunc(choices, func(a, b string) int {
		return cmp.Or(distance(word, a)-distance(word, b), strings.Compare(a, b))
	})
}

func distance(a, b string) int {
	from, to := []rune(strings.ToLower(a)), []rune(strings.ToLower(b))
	row := make([]int, len(to)+1)
	for j := range row {
		row[j] = j
	}
	for i := range from {
		diagonal := row[0]
		row[0]++
		for j := range to {
			change := 1
			if from[i] == to[j] {
				change = 0
			}
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal+change)
		}
	}
	return row[len(to)]
}
