package object

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Leaf is one text or number of an object. A Secret's values and CA bundles are decoded.
type Leaf struct {
	// Path names a list's items by their names where they have any, and else by their numbers.
	Path string
	// List is the path of the outermost list around the leaf whose item has no name, or "".
	List string
	Text string
	// Set changes the leaf in its object.
	Set func(text string)
}

// NamePath is the path of an object's name.
const NamePath = ".metadata.name"

// Leaves returns those of an object, which may be nil, in the order of keys and items.
func Leaves(o *Object) (leaves []Leaf) {
	if o == nil {
		return nil
	}
	isSecret := KindOf(o) == Secret
	var walk func(path, list string, value any, set func(any))
	walk = func(path, list string, value any, set func(any)) {
		switch typed := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(typed)) {
				walk(path+"."+key, list, typed[key], func(changed any) { typed[key] = changed })
			}
		case []any:
			for i, item := range typed {
				named, _ := item.(map[string]any)
				id, around := String(named, "name"), list
				if id == "" {
					id, around = strconv.Itoa(i), cmp.Or(list, path)
				}
				walk(path+"["+id+"]", around, item, func(changed any) { typed[i] = changed })
			}
		case string:
			leaf := Leaf{path, list, typed, func(text string) { set(text) }}
			if (isSecret && strings.HasPrefix(path, ".data.")) || strings.HasSuffix(path, ".caBundle") {
				leaf = leaf.decoded()
			}
			leaves = append(leaves, leaf)
		case int64, float64:
			leaves = append(leaves, Leaf{path, list, fmt.Sprint(typed), func(text string) { set(numberOr(text)) }})
		}
	}
	walk("", "", o.Object, nil)
	return leaves
}

func (l Leaf) decoded() Leaf {
	plain, err := base64.StdEncoding.DecodeString(l.Text)
	if err != nil {
		return l
	}
	return Leaf{l.Path, l.List, string(plain), func(text string) { l.Set(base64.StdEncoding.EncodeToString([]byte(text))) }}
}

func numberOr(text string) any {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number
	}
	return text
}

// LeafTexts returns the texts of an object's leaves by their paths.
func LeafTexts(o *Object) map[string]string {
	texts := map[string]string{}
	for _, leaf := range Leaves(o) {
		texts[leaf.Path] = leaf.Text
	}
	return texts
}

// LeafName names a leaf among all of a release's. The namespace is left out, since a template may leave it out.
func LeafName(o *Object, path string) string {
	return Ref{Kind: o.GetKind(), Name: o.GetName()}.LeafName(path)
}

// LeafName is the function of that name for the object that r names.
func (r Ref) LeafName(path string) string { return r.Kind + "/" + r.Name + " " + path }
