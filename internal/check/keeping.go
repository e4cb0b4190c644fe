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
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// keeping is the config under which an adoption changes nothing, as lines by their key.
type keeping struct {
	configMaps, images, patches, ignore, notes []string

	texts   func() [][2]string
	secrets *object.Redactor
	// untraced means that any text of the live objects may have been made from a secret.
	untraced bool
}

func newKeeping(a *planner.Analysis) *keeping {
	k := &keeping{secrets: &object.Redactor{}, untraced: a.Release.Chart.MayHideSecrets() || a.MayHaveHadSecrets()}
	k.texts = sync.OnceValue(func() [][2]string { return textsOf(a) })
	a.Release.Teach(k.secrets)
	return k
}

func (k *keeping) add(t *order.Target) {
	target := fmt.Sprintf("{kind: %s, name: %s}", t.Ref.Kind, strconv.Quote(regexp.QuoteMeta(t.Ref.Name)))
	if t.Ref.Namespace != "" {
		target = strings.TrimSuffix(target, "}") + ", namespace: " + strconv.Quote(t.Ref.Namespace) + "}"
	}
	var keys, others []fields.Setting
	for _, setting := range t.Unasked {
		if t.Ref.HasKeys() && !setting.Path.Under("metadata") {
			keys = append(keys, setting)
		} else {
			others = append(others, setting)
		}
	}
	switch {
	case len(keys) == 0:
	case t.Ref.Is(object.Secret) && t.Namesake != nil:
		k.notes = append(k.notes, "# Copy "+object.RefOf(t.Namesake).String()+" into the namespace "+t.Ref.Namespace+".")
	case t.Ref.Is(object.Secret):
		k.ignore = append(k.ignore, "- {target: "+target+", paths: [/data]}")
	default:
		k.configMaps = append(k.configMaps, "  "+t.Ref.Namespace+"/"+t.Ref.Name+":")
		for _, setting := range keys {
			k.configMaps = append(k.configMaps, fmt.Sprintf("    %s: %s", strconv.Quote(setting.Path.LastName()), k.shown(t, setting.Path, setting.Live)))
		}
	}
	if operations := k.operations(t, others); len(operations) > 0 {
		k.patches = slices.Concat(k.patches, []string{"- target: " + target, "  patch: |"}, operations)
	}
}

// operations returns the lines of a JSON patch. Another registry is kept by images, which holds for later versions too.
func (k *keeping) operations(t *order.Target, settings []fields.Setting) (lines []string) {
	live := cmp.Or(t.Namesake, t.Live)
	// An item that is put back moves those after it, so items come last, the inner ones first.
	slices.SortStableFunc(settings, func(a, b fields.Setting) int {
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
		if from, to := k.registryRule(shipped, image); from != "" && setting.Path.LastName() == "image" {
			k.images = appendNew(k.images, fmt.Sprintf("- {from: %s, to: %s}", from, to))
			continue
		}
		value, operation := setting.Live, "replace"
		if value == nil || len(reached) < len(setting.Path) {
			value = reached.In(live)
		}
		if reached.In(t.Object) == nil {
			operation = "add"
		}
		if labels := t.Object.GetLabels(); setting.Path.Under("metadata", "labels") && len(labels) == 1 && labels[object.ReleaseLabel] != "" {
			// The one label is the release's, which is added after the patches.
			lines = appendNew(lines, "    - {op: add, path: /metadata/labels, value: {}}")
		}
		if reached.Under("metadata") && len(reached) < len(setting.Path) {
			// The live map has the other tool's marks too.
			lines = appendNew(lines, fmt.Sprintf("    - {op: add, path: %s, value: {}}", pointer))
			pointer, reached, value = pointer.Below(setting.Path.LastName()), setting.Path, setting.Live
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

// registryRule returns the widest entry of images that turns one image into another, and makes no other text differ from the live one. It may be empty.
func (k *keeping) registryRule(shipped, live string) (from, to string) {
	for start, liveStart := shipped, live; path.Base(start) == path.Base(liveStart) && strings.Contains(start, "/") && strings.Contains(liveStart, "/"); {
		start, liveStart = path.Dir(start), path.Dir(liveStart)
		spoils := func(texts [2]string) bool {
			return strings.Contains(texts[0], start+"/") && strings.ReplaceAll(texts[0], start+"/", liveStart+"/") != texts[1]
		}
		if start != liveStart && !slices.ContainsFunc(k.texts(), spoils) {
			from, to = start, liveStart
		}
	}
	return from, to
}

// textsOf pairs each shipped text that may name an image with the live one.
func textsOf(a *planner.Analysis) (pairs [][2]string) {
	for _, t := range a.Targets {
		if t.Live == nil || t.Ref.Is(object.CRD, object.Secret) {
			continue
		}
		live := object.LeafTexts(t.Live)
		for _, leaf := range object.Leaves(t.Object) {
			if !strings.HasSuffix(leaf.Path, "._example") && !strings.HasPrefix(leaf.Path, ".metadata.") {
				pairs = append(pairs, [2]string{leaf.Text, live[leaf.Path]})
			}
		}
	}
	return pairs
}

// shown returns a live value as JSON. What a secret field has now was as a rule made from that secret's forerunner.
func (k *keeping) shown(t *order.Target, at object.FieldPath, value any) string {
	holder := &object.Object{Object: map[string]any{at.LastName(): runtime.DeepCopyJSONValue(value)}}
	shipped := object.LeafTexts(&object.Object{Object: map[string]any{at.LastName(): at.In(t.Object)}})
	before := ""
	for _, leaf := range object.Leaves(holder) {
		place := strings.TrimSuffix(at.String(), "."+at.LastName()) + leaf.Path
		isFreeText := (!t.Ref.IsBuiltIn() || object.HoldsFreeText(place)) && !strings.HasSuffix(place, ".name") && !strings.Contains(place, ".valueFrom.")
		hasSecret := k.secrets.Mask(leaf.Text) != leaf.Text || k.secrets.Mask(shipped[leaf.Path]) != shipped[leaf.Path]
		if hasSecret || (isFreeText && (k.untraced || object.LooksSecret(place, before, leaf.Text)) && leaf.Text != shipped[leaf.Path]) {
			leaf.Set(object.Redacted)
			k.notes = appendNew(k.notes, "# Replace each "+object.Redacted+" with its live value.")
		}
		before = leaf.Text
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
