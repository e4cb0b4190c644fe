package render

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// field is one text or number of an object, with base64 undone.
type field struct {
	text string
	// set is nil for a number.
	set func(text string)
}

// fieldsOf returns an object's fields by their paths. A list's items go by their names where they have any.
func fieldsOf(o *object.Object) map[string]field {
	fields := map[string]field{}
	var walk func(path string, value any, set func(any))
	walk = func(path string, value any, set func(any)) {
		switch typed := value.(type) {
		case map[string]any:
			for key, item := range typed {
				walk(path+"."+key, item, func(changed any) { typed[key] = changed })
			}
		case []any:
			for i, item := range typed {
				named, _ := item.(map[string]any)
				id := object.String(named, "name")
				if id == "" {
					id = strconv.Itoa(i)
				}
				walk(path+"["+id+"]", item, func(changed any) { typed[i] = changed })
			}
		case string:
			fields[path] = textField(path, typed, func(text string) { set(text) })
		case int64, float64:
			fields[path] = field{text: fmt.Sprint(typed)}
		}
	}
	walk("", o.Object, nil)
	if object.KindOf(o) == object.Secret {
		for key, encoded := range object.StringMap(o.Object, "data") {
			fields[".data."+key] = decodedField(encoded, fields[".data."+key].set)
		}
	}
	return fields
}

func textField(path, text string, set func(string)) field {
	if strings.HasSuffix(path, ".caBundle") {
		return decodedField(text, set)
	}
	return field{text: text, set: set}
}

func decodedField(encoded string, set func(string)) field {
	plain, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return field{text: encoded, set: set}
	}
	return field{text: string(plain), set: func(text string) { set(base64.StdEncoding.EncodeToString([]byte(text))) }}
}

// fieldName names a field among all of a release's. The namespace is left out, since a template may leave it out.
func fieldName(o *object.Object, path string) string {
	return o.GetKind() + "/" + o.GetName() + " " + path
}

// change is a field that differs between two runs.
type change struct {
	object *object.Object
	path   string
	// from is the text in the first run, and to that in the second.
	from, to string
}

// changesBetween pairs objects by their place, since their names may be among what differs.
func changesBetween(first, second output) (changes []change) {
	for name, file := range first.files {
		others := second.files[name].Documents
		for i, document := range file.Documents[:min(len(file.Documents), len(others))] {
			if document.Object == others[i].Object {
				continue // The file's text is the same.
			}
			theirs := fieldsOf(others[i].Object)
			for path, ours := range fieldsOf(document.Object) {
				if ours.text != theirs[path].text {
					changes = append(changes, change{object: document.Object, path: path, from: ours.text, to: theirs[path].text})
				}
			}
		}
	}
	return changes
}

var labelBeforeValue = regexp.MustCompile(`([A-Za-z_][\w.-]*)["']?\s*[:=>]\s*["']?[\w+/-]*$`)

// names returns what the change is known by: its field, and within a longer text what precedes it.
// That is a word, the start of its line, and with it the line above, which tell the items of a list apart.
func (c change) names() []string {
	if c.path == ".metadata.name" {
		return []string{c.object.GetKind() + " name"}
	}
	name, same := fieldName(c.object, c.path), 0
	for same < min(len(c.from), len(c.to)) && c.from[same] == c.to[same] {
		same++
	}
	names := []string{name}
	if label := labelBeforeValue.FindStringSubmatch(c.from[strings.LastIndexByte(c.from[:same], '\n')+1 : same]); label != nil {
		names = append(names, name+" "+label[1])
	}
	if before, _, _ := differingWords(c.from, c.to); before != "" {
		lines := strings.Split("\n"+before, "\n")
		names = append(names, name+" "+digestOf(lines[len(lines)-1:])[:12], name+" "+digestOf(lines[len(lines)-2:])[:12])
	}
	return names
}
