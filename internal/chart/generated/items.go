package generated

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// item is what a loop is at.
type item struct {
	// labels tell it from the others: a map's key, a list's text, the item's name if no other has it, or else all its texts.
	labels []string
	// counted means that it has only a number, which another item may have tomorrow.
	counted bool
}

// nameKeys are those under which an item of a list has its name, the surest first.
var nameKeys = []string{"name", "username", "userName", "user", "login", "id"}

// itemsOf takes a list's elements, and for a map its keys too.
func itemsOf(keys, elements []any) []item {
	items, total := make([]item, len(elements)), map[string]int{}
	for _, element := range elements {
		total[nameOf(element)]++
	}
	for i, element := range elements {
		key, isKey := keys[i].(string)
		switch name := nameOf(element); {
		case isKey:
			items[i].labels = []string{key}
		case name != "" && total[name] == 1:
			items[i].labels = []string{name}
		default:
			items[i].labels = labelsIn(element)
		}
		if len(items[i].labels) == 0 {
			number, isNumber := element.(int)
			if !isNumber {
				number = i
			}
			items[i] = item{labels: []string{strconv.Itoa(number)}, counted: true}
		}
	}
	return items
}

func nameOf(element any) string {
	fields, _ := element.(map[string]any)
	for _, key := range nameKeys {
		if name, isText := fields[key].(string); isText && name != "" {
			return name
		}
	}
	return ""
}

func labelsIn(value any) (labels []string) {
	switch typed := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			labels = append(labels, labelsIn(typed[key])...)
		}
	case []any:
		for _, element := range typed {
			labels = append(labels, labelsIn(element)...)
		}
	case string, int64, float64:
		if label := strings.TrimSpace(fmt.Sprint(value)); label != "" {
			labels = []string{label}
		}
	}
	return labels
}

// picked gives a loop that counts the item which its counter picks from a list, and returns the counter.
func (g *generator) picked(list, counter any) any {
	number, isNumber := counter.(int)
	elements, _ := list.([]any)
	for _, it := range g.file().loops {
		if isNumber && it.counted && it.labels[0] == strconv.Itoa(number) && 0 <= number && number < len(elements) {
			if g.lists[&elements[0]] == nil {
				g.lists[&elements[0]] = itemsOf(make([]any, len(elements)), elements)
			}
			if items := g.lists[&elements[0]]; number < len(items) {
				*it = items[number]
			}
		}
	}
	return counter
}

// pairs is for a loop with a key and an element. What is no list or map with items is left to the template engine.
func (g *generator) pairs(over any) any {
	list := reflect.ValueOf(over)
	isMap := list.Kind() == reflect.Map && list.Type().Key().Kind() == reflect.String
	if (!isMap && list.Kind() != reflect.Slice) || list.Len() == 0 {
		return over
	}
	var keys, elements []any
	if isMap {
		sorted := slices.SortedFunc(slices.Values(list.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range sorted {
			keys, elements = append(keys, key.Interface()), append(elements, list.MapIndex(key).Interface())
		}
	} else {
		for i := range list.Len() {
			keys, elements = append(keys, i), append(elements, list.Index(i).Interface())
		}
	}
	return iter.Seq2[any, any](func(yield func(any, any) bool) {
		file := g.file()
		outer := slices.Clip(file.loops)
		defer func() { file.loops = outer }()
		for i, it := range itemsOf(keys, elements) {
			if file.loops = append(outer, &it); !yield(keys[i], elements[i]) {
				return
			}
		}
	})
}

// loop is for a loop with the element alone.
func (g *generator) loop(over any) any {
	pairs, isMarked := g.pairs(over).(iter.Seq2[any, any])
	if !isMarked {
		return over
	}
	return iter.Seq[any](func(yield func(any) bool) {
		pairs(func(_, element any) bool { return yield(element) })
	})
}
