package chart

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// What depends on a value is found by a run in which that value is altered. So no encoding hides it.

// mostTraceRuns bounds each search. What it has not cleared by then counts as secret.
const mostTraceRuns = 48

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
	fields, notes, traced := []string(nil), result.Notes, true
	// No command without a cluster shows a diff or notes.
	if r.cluster.Lookup != nil {
		shown, rigid := t.shownInSecrets(ctx, public.Without(t.otherValues(values)))
		fields, notes, traced = t.dependingOn(ctx, slices.Concat(values, shown))
		values = slices.Concat(values, shown, rigid)
	}
	for _, value := range values {
		eachValue(parsed(value), nil, func(path []string, text string) {
			if looksSecret(path) {
				values = append(values, text)
			}
		})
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
	if notes != "" && traced {
		notes = maskWords(notes, inNotes)
	} else if notes != "" {
		notes = "(left out, since it is not known which words depend on a secret)"
	}
	return &object.Secrets{Values: public.Without(values), Fields: public.Without(fields), Untraced: !traced}, notes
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
	// keepsChecks lets the chart fail on a value that it does not like.
	keepsChecks bool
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

// shownInSecrets returns those of the values with which a key of a Secret changes. Rigid are those without which the chart does not render.
func (t tracer) shownInSecrets(ctx context.Context, values []string) (shown, rigid []string) {
	isSecret := func(o *object.Object) bool { return object.KindOf(o) == object.Secret }
	if len(values) == 0 || !slices.ContainsFunc(object.ObjectsOf(t.result.Documents()), isSecret) {
		return nil, nil
	}
	base, err := t.runAltered(ctx, nil, false)
	if err != nil {
		return values, nil
	}
	groups := [][]string{values}
	for runs := 0; len(groups) > 0 && runs < mostTraceRuns; runs++ {
		group := groups[0]
		groups = groups[1:]
		other, err := t.runAltered(ctx, group, false)
		// A value that switches a key off may hide another that shows in it.
		changes, hides := false, false
		gone := eachChange(base, other, func(o *object.Object, leaf object.Leaf, exists bool) {
			if isSecret(o) && strings.HasPrefix(leaf.Path, ".data.") {
				changes, hides = changes || exists, hides || !exists
			}
		})
		switch {
		case len(group) > 1 && (changes || hides || err != nil || slices.ContainsFunc(gone, isSecret)):
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		case changes:
			shown = append(shown, group...)
		case err != nil:
			rigid = append(rigid, group...)
		}
	}
	return slices.Concat(shown, slices.Concat(groups...)), rigid
}

// dependingOn returns the fields that change with the values, with a Secret that is looked up, or with what is generated.
// In the notes it masks the words that do. Traced is false if that could not be seen for one of them.
func (t tracer) dependingOn(ctx context.Context, values []string) (fields []string, notes string, traced bool) {
	notes = t.result.Notes
	if len(values) == 0 && len(t.lookups.secrets()) == 0 && (notes == "" || len(t.result.Fields) == 0) {
		return nil, notes, true
	}
	base, err := t.runAltered(ctx, nil, false)
	// The empty text stands for what is looked up or generated.
	groups, masked := [][]string{append([]string{""}, values...)}, map[int]bool{}
	traced = err == nil
	for runs := 0; len(groups) > 0 && runs < mostTraceRuns && traced; runs++ {
		group := groups[0]
		groups = groups[1:]
		other, err := t.runAltered(ctx, group, group[0] == "")
		changed := map[string]bool{}
		gone := eachChange(base, other, func(o *object.Object, leaf object.Leaf, _ bool) { changed[object.LeafName(o, leaf.Path)] = true })
		switch {
		case len(group) > 1 && (err != nil || len(gone) > 0):
			// A value that switches an object off hides what the others do to it.
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		case err != nil:
			traced = false
		default:
			fields = append(fields, t.textsOf(changed)...)
			maps.Copy(masked, differingWords(base.Notes, other.Notes))
		}
	}
	return fields, withMaskedWords(notes, masked), traced && len(groups) == 0
}

func withMaskedWords(text string, numbers map[int]bool) string {
	n := -1
	return nonSpace.ReplaceAllStringFunc(text, func(word string) string {
		if n++; numbers[n] {
			return object.Redacted
		}
		return word
	})
}

// withoutDependentWords masks the words of a template's error that change with a secret.
func (r *rendering) withoutDependentWords(ctx context.Context, failure error) error {
	secrets := slices.Concat(r.secretValues, namedAsSecrets(r.values))
	if len(secrets) == 0 && len(r.lookups.secrets()) == 0 {
		return failure
	}
	t, message := tracer{rendering: r, keepsChecks: true}, failure.Error()
	// An error that is the same with other secrets holds none, and nor does one that a run with the same does not repeat.
	if _, same := t.runAltered(ctx, nil, false); same == nil {
		return failure
	}
	_, other := t.runAltered(ctx, secrets, true)
	kept := "execution error at"
	if other != nil {
		kept = other.Error()
	}
	masked := differingWords(message, kept)
	for n, word := range nonSpace.FindAllString(message, -1) {
		masked[n] = masked[n] && !place.MatchString(word)
	}
	return errors.New(withMaskedWords(message, masked))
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

// eachChange visits the leaves of one run that another has with another text, or lacks. It returns the objects that the other lacks.
func eachChange(base, other generated.Output, visit func(o *object.Object, leaf object.Leaf, exists bool)) (gone []*object.Object) {
	for file, documents := range base.Files {
		theirs, byRef := other.Files[file], map[object.Ref]*object.Object{}
		for _, document := range theirs {
			byRef[object.RefOf(document.Object)] = document.Object
		}
		for i, document := range documents {
			counterpart := byRef[object.RefOf(document.Object)]
			if len(documents) == len(theirs) {
				counterpart = theirs[i].Object // Its name may be among what differs.
			}
			if counterpart == nil {
				gone = append(gone, document.Object)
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
	return gone
}
