package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// keeping is the config under which an adoption changes nothing, as lines by their key.
type keeping struct {
	configMaps, images, patches, ignore, notes []string

	secrets *object.Redactor
	// untraced means that any text of the live objects may have been made from a secret.
	untraced bool
}

func newKeeping(a *planner.Analysis) *keeping {
	k := &keeping{secrets: &object.Redactor{}, untraced: a.Release.Chart.MayHideSecrets() || a.MayHaveHadSecrets()}
	a.Release.Teach(k.secrets)
	return k
}

func (k *keeping) add(t *order.Target) {
	target := fmt.Sprintf("{kind: %s, name: %s}", t.Ref.Kind, strconv.Quote(regexp.QuoteMeta(t.Ref.Name)))
	if t.Ref.Namespace != "" {
		target = strings.TrimSuffix(target, "}") + ", namespace: " + strconv.Quote(t.Ref.Namespace) + "}"
	}
	switch {
	case t.Ref.Is(object.Secret) && t.Namesake != nil:
		k.notes = append(k.notes, "# Copy "+object.RefOf(t.Namesake).String()+" into the namespace "+t.Ref.Namespace+".")
	case t.Ref.Is(object.Secret):
		k.ignore = append(k.ignore, "- {target: "+target+", paths: [/data]}")
	case t.Ref.Is(object.ConfigMap):
		k.configMaps = append(k.configMaps, "  "+t.Ref.Namespace+"/"+t.Ref.Name+":")
		for _, setting := range t.Unasked {
			k.configMaps = append(k.configMaps, fmt.Sprintf("    %s: %s", strconv.Quote(setting.Path.LastName()), k.shown(t, setting.Path, setting.Live)))
		}
	default:
		if operations := k.operations(t); len(operations) > 0 {
			k.patches = slices.Concat(k.patches, []string{"- target: " + target, "  patch: |"}, operations)
		}
	}
}

// operations returns the lines of a JSON patch. Another registry is kept by images, which holds for later versions too.
func (k *keeping) operations(t *order.Target) (lines []string) {
	live := cmp.Or(t.Namesake, t.Live)
	// An item that is put back moves those after it, so items come last, the inner ones first.
	settings := slices.SortedStableFunc(slices.Values(t.Unasked), func(a, b fields.Setting) int {
		return slices.Compare(turnOf(a.Path, t.Object, live), turnOf(b.Path, t.Object, live))
	})
	inserted := map[object.Pointer]int{}
	for _, setting := range settings {
		pointer, reached := setting.Path.PointerIn(t.Object)
		if list, isNew := strings.CutSuffix(string(pointer), "/-"); isNew {
			shipped, _ := object.Pointer(list).Get(t.Object.Object).([]any)
			if at := reached.IndexIn(live); at < len(shipped)+inserted[object.Pointer(list)] {
				pointer = object.Pointer(list).Below(strconv.Itoa(at))
			}
			inserted[object.Pointer(list)]++
		}
		shipped, _ := setting.Path.In(t.Object).(string)
		image, _ := setting.Live.(string)
		if from, to, found := movedRegistry(shipped, image); found && setting.Path.LastName() == "image" {
			k.images = appendNew(k.images, fmt.Sprintf("- {from: %s, to: %s}", from, to))
			continue
		}
		value, operation := setting.Live, "replace"
		if len(reached) < len(setting.Path) {
			value = reached.In(live)
		}
		if reached.In(t.Object) == nil {
			operation = "add"
		}
		line := fmt.Sprintf("    - {op: remove, path: %s}", strconv.Quote(string(pointer)))
		if value != nil {
			line = fmt.Sprintf("    - {op: %s, path: %s, value: %s}", operation, strconv.Quote(string(pointer)), k.shown(t, reached, value))
		}
		lines = appendNew(lines, line)
	}
	return lines
}

func turnOf(at object.FieldPath, shipped, live *object.Object) []int {
	if _, reached := at.PointerIn(shipped); reached.LastName() == "" && reached.In(shipped) == nil {
		return []int{1, -len(reached), reached.IndexIn(live)}
	}
	return []int{0}
}

// movedRegistry returns the starts of two images that differ only there.
func movedRegistry(shipped, live string) (from, to string, found bool) {
	for from, to = shipped, live; path.Base(from) == path.Base(to) && strings.Contains(from, "/") && strings.Contains(to, "/"); {
		from, to = path.Dir(from), path.Dir(to)
	}
	return from, to, from != shipped && from != to
}

// shown returns a live value as JSON. What a secret field has now was as a rule made from that secret's forerunner.
func (k *keeping) shown(t *order.Target, at object.FieldPath, value any) string {
	holder := &object.Object{Object: map[string]any{at.LastName(): runtime.DeepCopyJSONValue(value)}}
	shipped := object.LeafTexts(&object.Object{Object: map[string]any{at.LastName(): at.In(t.Object)}})
	for _, leaf := range object.Leaves(holder) {
		place := strings.TrimSuffix(at.String(), "."+at.LastName()) + leaf.Path
		isFreeText := (!t.Ref.IsBuiltIn() || object.HoldsFreeText(place)) && !strings.HasSuffix(place, ".name")
		hasSecret := k.secrets.Mask(leaf.Text) != leaf.Text || k.secrets.Mask(shipped[leaf.Path]) != shipped[leaf.Path]
		if hasSecret || (isFreeText && (k.untraced || object.NamesASecret(place, leaf.Text)) && leaf.Text != shipped[leaf.Path]) {
			leaf.Set(object.Redacted)
			k.notes = appendNew(k.notes, "# Replace each "+object.Redacted+" with its live value.")
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(holder.Object[at.LastName()]) // It was decoded from JSON.
	return strings.TrimSpace(text.String())
}

func (k *keeping) String() string {
	var lines []string
	for n, section := range [][]string{k.configMaps, k.images, k.patches, k.ignore} {
		if len(section) > 0 {
			lines = slices.Concat(lines, []string{[]string{"configMaps:", "images:", "patches:", "ignore:"}[n]}, section)
		}
	}
	return strings.Join(append(lines, k.notes...), "\n")
}
