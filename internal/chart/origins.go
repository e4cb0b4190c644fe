package chart

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// What depends on a value is found by a run in which that value is altered. So no encoding hides it.

// mostTraceRuns bounds each search. What it has not cleared by then counts as secret.
const mostTraceRuns = 32

// findSecrets returns the secret values and the fields that depend on them, and the notes without either.
func (r *rendering) findSecrets(ctx context.Context, result generated.Result, documents []object.Document) (*object.Secrets, string) {
	for _, stored := range r.known.Stored {
		if result.Replayed && stored.Secrets != nil && stored.Inputs == r.known.Inputs && stored.Rendered == result.Digest {
			return stored.Secrets, stored.Notes
		}
	}
	t := tracer{rendering: r, result: result}
	public := object.PublicTexts(documents, r.known.Namespace, r.release.Name)
	values := public.Without(slices.Concat(r.secretValues, namedAsSecrets(r.values), heldBySecrets(documents, r.values)))
	fields, notes := []string(nil), result.Notes
	// No command without a cluster shows a diff or notes.
	if r.cluster.Lookup != nil {
		values = append(values, t.shownInSecrets(ctx, public.Without(t.otherValues(values)))...)
		fields, notes = t.dependingOn(ctx, values)
	}
	for _, value := range result.Values {
		if value.Call != "" && generated.CertificateOf(value) == "" {
			values = append(values, generated.TextsOf(value)...)
		}
	}
	isGenerated := generated.FieldsIn(&object.Chart{GeneratedFields: result.Fields})
	for _, document := range documents {
		if o := document.Object; len(isGenerated) > 0 && object.KindOf(o) != object.Secret {
			for _, leaf := range object.Leaves(o) {
				if isGenerated[object.LeafName(o, leaf.Path)] {
					fields = append(fields, leaf.Text)
				}
			}
		}
	}
	effective, _ := commonutil.CoalesceValues(r.chart, r.values)
	inNotes := slices.Concat(valuesOfSecrets(slices.Concat(documents, r.lookups.secrets())), namedAsSecrets(effective), public.Without(values))
	if notes != "" {
		notes = maskWords(notes, inNotes)
	}
	return &object.Secrets{Values: public.Without(values), Fields: public.Without(fields)}, notes
}

// knownSecrets returns what an error may quote besides the given values.
func (r *rendering) knownSecrets() []string {
	secrets := slices.Concat(r.secretValues, valuesOfSecrets(slices.Concat(r.lookups.secrets(), r.reads.secrets(), r.known.Earlier)))
	for _, value := range r.storedValues() {
		secrets = append(secrets, generated.TextsOf(value)...)
	}
	return secrets
}

// tracer runs a finished rendering again with altered values.
type tracer struct {
	*rendering
	result generated.Result
}

// otherValues returns the given values that are not known to be secret, nor to be the chart's own defaults.
func (t tracer) otherValues(secrets []string) (others []string) {
	known := map[string]bool{}
	for _, secret := range secrets {
		known[secret] = true
	}
	eachValue(t.values, nil, func(path []string, text string) {
		isDefault := false
		eachValue(object.Value(t.chart.Values, path...), nil, func(_ []string, own string) { isDefault = isDefault || own == text })
		if !known[text] && !isDefault {
			others = append(others, text)
		}
	})
	return others
}

// shownInSecrets returns those of the values with which a key of a Secret changes.
func (t tracer) shownInSecrets(ctx context.Context, values []string) (secrets []string) {
	isSecret := func(d object.Document) bool { return object.KindOf(d.Object) == object.Secret }
	if len(values) == 0 || !slices.ContainsFunc(t.result.Documents(), isSecret) {
		return nil
	}
	base, err := t.runAltered(ctx, nil, false)
	if err != nil {
		return values
	}
	groups := [][]string{values}
	for runs := 0; len(groups) > 0 && runs < mostTraceRuns; runs++ {
		group := groups[0]
		groups = groups[1:]
		other, err := t.runAltered(ctx, group, false)
		changes := false
		eachChange(base, other, func(o *object.Object, leaf object.Leaf, exists bool) {
			changes = changes || (exists && object.KindOf(o) == object.Secret && strings.HasPrefix(leaf.Path, ".data."))
		})
		switch {
		case len(group) > 1 && (changes || err != nil):
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		case changes:
			secrets = append(secrets, group...)
		}
	}
	return slices.Concat(secrets, slices.Concat(groups...))
}

// dependingOn returns the fields that change with the values, with a Secret that is looked up, or with what is generated.
// In the notes it masks the words that do.
func (t tracer) dependingOn(ctx context.Context, values []string) (fields []string, notes string) {
	notes = t.result.Notes
	if len(values) == 0 && len(t.lookups.secrets()) == 0 && (notes == "" || len(t.result.Fields) == 0) {
		return nil, notes
	}
	base, err := t.runAltered(ctx, nil, false)
	if err != nil {
		base = t.result.Output
	}
	groups, masked := [][]string{values}, map[int]bool{}
	for runs := 0; len(groups) > 0 && runs < mostTraceRuns; runs++ {
		group := groups[0]
		groups = groups[1:]
		other, err := t.runAltered(ctx, group, runs == 0 || len(group) == 0)
		if err != nil {
			if runs == 0 {
				groups = append(groups, nil)
			}
			if len(group) > 1 || (runs == 0 && len(group) == 1) {
				groups = slices.AppendSeq(groups, slices.Chunk(group, (len(group)+1)/2))
			}
			continue
		}
		changed := map[string]bool{}
		eachChange(base, other, func(o *object.Object, leaf object.Leaf, _ bool) { changed[object.LeafName(o, leaf.Path)] = true })
		fields = append(fields, t.textsOf(changed)...)
		maps.Copy(masked, differingWords(base.Notes, other.Notes))
	}
	n := -1
	return fields, nonSpace.ReplaceAllStringFunc(notes, func(word string) string {
		if n++; masked[n] {
			return object.Redacted
		}
		return word
	})
}

// textsOf returns the real texts of some leaves outside Secrets, which are masked anyway.
func (t tracer) textsOf(names map[string]bool) (texts []string) {
	objects := map[string]bool{}
	for name := range names {
		objects[name[:strings.IndexByte(name, ' ')]] = true
	}
	for _, document := range t.result.Documents() {
		if o := document.Object; objects[lookupName(o)] && object.KindOf(o) != object.Secret {
			for _, leaf := range object.Leaves(o) {
				if names[object.LeafName(o, leaf.Path)] {
					texts = append(texts, leaf.Text)
				}
			}
		}
	}
	return texts
}

var nonSpace = regexp.MustCompile(`\S+`)

// differingWords returns the numbers of the words that another text lacks.
func differingWords(text, other string) map[int]bool {
	theirs, numbers := strings.Fields(other), map[int]bool{}
	for n, word := range nonSpace.FindAllString(text, -1) {
		if !slices.Contains(theirs, word) {
			numbers[n] = true
		}
	}
	return numbers
}

// eachChange visits the leaves of one run that another has with another text, or lacks. Objects are paired by name, or else by order.
func eachChange(base, other generated.Output, visit func(o *object.Object, leaf object.Leaf, exists bool)) {
	for file, documents := range base.Files {
		theirs, byRef := other.Files[file], map[object.Ref]*object.Object{}
		for _, document := range theirs {
			byRef[object.RefOf(document.Object)] = document.Object
		}
		for i, document := range documents {
			counterpart := byRef[object.RefOf(document.Object)]
			if len(documents) == len(theirs) {
				counterpart = theirs[i].Object
			}
			if counterpart == nil || counterpart == document.Object {
				continue
			}
			texts := object.LeafTexts(counterpart)
			for _, leaf := range object.Leaves(document.Object) {
				if text, exists := texts[leaf.Path]; text != leaf.Text {
					visit(document.Object, leaf, exists)
				}
			}
		}
	}
}

// runAltered alters the given values that are among the texts. WithOthers also alters what is generated, and Secrets that are looked up.
// It reads nothing new from the cluster, and the chart's own checks of its values are off.
func (t tracer) runAltered(ctx context.Context, texts []string, withOthers bool) (generated.Output, error) {
	chosen, values := map[string]bool{}, slices.Clone(t.result.Values)
	for _, text := range texts {
		chosen[text] = true
	}
	for i, value := range values {
		if texts := generated.TextsOf(value); withOthers && len(texts) == 1 && !strings.Contains(texts[0], "\n") && value.Value[0] == '"' {
			values[i].Value, _ = json.Marshal(altered(texts[0]))
		}
	}
	functions := generated.Replay(values, t.known.Now)
	functions["fail"] = func(string) string { return "" }
	functions["semverCompare"] = chartutil.IsCompatibleRange
	other := *t.templates
	other.values = common.Values(alteredValue(map[string]any(t.values), chosen).(map[string]any))
	return other.runner(ctx, func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		key := lookupKey{apiVersion, kind, namespace, name}
		fields := runtime.DeepCopyJSON(t.lookups.found[key])
		if t.result.NotFound[kind+"/"+name] || fields == nil {
			return map[string]any{}, nil
		} else if len(fields) == 0 {
			fields = t.earlierSecret(key)
		}
		for _, secret := range secretsAmong(fields) {
			for _, key := range object.KeysOf(secret.Object) {
				if plain, _ := base64.StdEncoding.DecodeString(key.Value); withOthers {
					object.Set(secret.Object.Object, base64.StdEncoding.EncodeToString([]byte(altered(string(plain)))), key.Field, key.Key)
				}
			}
		}
		return fields, nil
	})(functions, false)
}

func alteredValue(value any, chosen map[string]bool) any {
	switch typed := value.(type) {
	case common.Values:
		return alteredValue(map[string]any(typed), chosen)
	case map[string]any:
		fields := make(map[string]any, len(typed))
		for key, item := range typed {
			fields[key] = alteredValue(item, chosen)
		}
		return fields
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = alteredValue(item, chosen)
		}
		return items
	case string:
		if chosen[typed] {
			return altered(typed)
		}
	case int64:
		if chosen[strconv.FormatInt(typed, 10)] {
			return typed + 1
		}
	case float64:
		if chosen[strconv.FormatFloat(typed, 'f', -1, 64)] {
			return typed + 1
		}
	}
	return value
}

// altered returns a text of the same build in which each letter and digit is the next one. A template only gets longer.
func altered(text string) string {
	next := strings.Map(func(r rune) rune {
		for _, row := range [][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
			if row[0] <= r && r <= row[1] {
				return row[0] + (r-row[0]+1)%(row[1]-row[0]+1)
			}
		}
		return r
	}, text)
	if next == text || strings.Contains(text, "{{") {
		return text + "x"
	}
	return next
}
