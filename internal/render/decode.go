package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
	kjson "sigs.k8s.io/json"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// Decoded is what one or more files hold.
type Decoded struct {
	Documents []object.Document
	// Notices tell of what was accepted but may surprise: a repeated key, a skipped hook.
	Notices []string
	// Volatile means that the same bytes may give other objects, as a kustomization with a remote base does.
	Volatile bool
}

func (d *Decoded) add(other Decoded) {
	d.Documents = append(d.Documents, other.Documents...)
	d.Notices = append(d.Notices, other.Notices...)
	d.Volatile = d.Volatile || other.Volatile
}

// copy returns the same with objects of its own.
func (d Decoded) copy() Decoded {
	d.Documents = slices.Clone(d.Documents)
	for i, document := range d.Documents {
		d.Documents[i].Object = document.Object.DeepCopy()
	}
	return d
}

// chunk is the text of one document.
type chunk struct {
	file    string
	line    int
	text    []byte
	isJSON  bool
	aliases *config.AliasBudget
}

func (c chunk) place(line int) string { return fmt.Sprintf("%s:%d", c.file, c.line+max(line, 1)-1) }

// Decode reads every object in a YAML or JSON file. It reports all bad documents at once.
func Decode(file string, content []byte) (Decoded, error) {
	return decode(file, content, &config.AliasBudget{})
}

func decode(file string, content []byte, aliases *config.AliasBudget) (Decoded, error) {
	text, err := config.PlainText(file, content)
	if err != nil {
		return Decoded{}, err
	}
	chunks, jsonErr := splitJSON(file, text)
	if chunks == nil {
		chunks = splitYAML(file, text)
	}
	if len(chunks) > maxDocuments {
		return Decoded{}, tooManyObjects(file)
	}
	aliases.Earn(text)
	results, errs := make([]Decoded, len(chunks)), make([]error, len(chunks))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range chunks {
		c.aliases = aliases
		group.Go(func() error {
			if results[i], errs[i] = c.decode(); errors.Is(errs[i], config.ErrAliases) {
				return errs[i]
			}
			return nil
		})
	}
	// Once the budget is spent, every document with an alias has that same error.
	if err := group.Wait(); err != nil {
		return Decoded{}, err
	}
	if jsonErr != nil && errors.Join(errs...) != nil {
		return Decoded{}, jsonErr
	}
	var all Decoded
	for _, result := range results {
		all.add(result)
	}
	return all, object.JoinErrors(errs)
}

// splitYAML cuts at document markers, which YAML forbids anywhere else at the start of a line.
func splitYAML(file string, text []byte) []chunk {
	var chunks []chunk
	start, startLine, offset, number := 0, 1, 0, 0
	hasContent := false
	cut := func(end, next, nextLine int) {
		if hasContent {
			chunks = append(chunks, chunk{file: file, line: startLine, text: text[start:end]})
		}
		start, startLine, hasContent = next, nextLine, false
	}
	for line := range bytes.Lines(text) {
		number++
		switch {
		case isMarker(line, "..."), !hasContent && line[0] == '%':
			cut(offset, offset+len(line), number+1)
		case isMarker(line, "---"):
			cut(offset, offset, number)
			hasContent = isContent(line[3:])
		default:
			hasContent = hasContent || isContent(line)
		}
		if offset += len(line); len(chunks) > maxDocuments {
			return chunks
		}
	}
	cut(len(text), 0, 0)
	return chunks
}

func isMarker(line []byte, marker string) bool {
	rest, found := bytes.CutPrefix(line, []byte(marker))
	return found && (len(rest) == 0 || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t')
}

func isContent(line []byte) bool {
	trimmed := bytes.TrimSpace(line)
	return len(trimmed) > 0 && trimmed[0] != '#'
}

// splitJSON cuts a series of JSON values. For anything else it returns nil, and YAML gets its turn.
// The error is for text that was clearly meant as JSON, in case that fails too.
func splitJSON(file string, text []byte) ([]chunk, error) {
	if trimmed := bytes.TrimSpace(text); len(trimmed) == 0 || (trimmed[0] != '{' && trimmed[0] != '[') {
		return nil, nil
	}
	var chunks []chunk
	decoder := json.NewDecoder(bytes.NewReader(text))
	for line, counted := 1, 0; len(chunks) <= maxDocuments; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, jsonError(file, text, int(decoder.InputOffset()))
		}
		start := int(decoder.InputOffset()) - len(value)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		chunks = append(chunks, chunk{file: file, line: line, text: value, isJSON: true})
	}
	return chunks, nil
}

var quotedFirstKey = regexp.MustCompile(`^[\s\[]*\{\s*"`)

// jsonError words the fault in the value that starts at an offset, unless the text looks like YAML.
func jsonError(file string, text []byte, start int) error {
	syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage)))
	if !found || !quotedFirstKey.Match(text) || bytes.Contains(text, []byte("\n---")) {
		return nil
	}
	line := 1 + bytes.Count(text[:start+max(int(syntax.Offset)-1, 0)], []byte("\n"))
	return fmt.Errorf("%s:%d: malformed JSON: %w; check the commas, quotes and brackets", file, line, syntax)
}

// maxObjectBytes is far more than an API server takes in a request.
const maxObjectBytes = 8 << 20

func (c chunk) decode() (Decoded, error) {
	if err := config.CheckSize(c.text); err != nil {
		return Decoded{}, fmt.Errorf("%s: %w", c.place(1), err)
	}
	parse := c.decodeYAML
	if c.isJSON {
		parse = c.decodeJSON
	}
	decoded, err := parse()
	for n := 0; len(c.text) > maxObjectBytes && n < len(decoded.Documents); n++ {
		if encoded, _ := json.Marshal(decoded.Documents[n].Object.Object); len(encoded) > maxObjectBytes {
			return Decoded{}, fmt.Errorf("%s: the object is larger than %d MiB, and no cluster stores that; split it", decoded.Documents[n].Origin, maxObjectBytes>>20)
		}
	}
	return decoded, err
}

func (c chunk) decodeJSON() (Decoded, error) {
	var value any
	repeats, err := kjson.UnmarshalStrict(c.text, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		return Decoded{}, fmt.Errorf("%s: %w", c.place(1), err)
	}
	// JSON is YAML too, and only the YAML parser keeps lines. It runs only for lists and errors.
	tree := sync.OnceValue(func() *yaml.Node {
		var root yaml.Node
		_ = yaml.Unmarshal(c.text, &root)
		return &root
	})
	decoded, err := objectsIn(value, func(path ...string) string {
		if len(path) == 0 {
			return c.place(1)
		}
		return c.place(lineOf(tree(), path))
	})
	if errors.Is(err, errTooManyObjects) {
		return Decoded{}, tooManyObjects(c.place(1))
	}
	for _, repeat := range repeats {
		decoded.Notices = append(decoded.Notices, fmt.Sprintf("%s: %v; the last one wins", c.place(1), repeat))
	}
	return decoded, err
}
