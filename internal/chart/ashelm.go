package chart

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// Helm 3 shows null defaults to templates and trims their ends otherwise, keys may come in another order, and a lookup may have
// found nothing at the install. So the same chart and values can give another text. A take-over keeps Helm's, and restarts no pod.

// IsIn reports whether the chart is the one in Helm's record.
func (c *Source) IsIn(helm *object.HelmRelease) bool {
	chart, err := Load(c.files)
	return err == nil && hasTemplatesOf(chart, helm) && hasFilesOf(chart, helm)
}

func hasTemplatesOf(chart *helmchart.Chart, helm *object.HelmRelease) bool {
	return len(chart.Templates) == len(helm.Templates) && !slices.ContainsFunc(chart.Templates, func(file *common.File) bool {
		return !bytes.Equal(file.Data, helm.Templates[file.Name])
	})
}

// hasFilesOf reports whether a chart has the defaults and the files in Helm's record. That has none of a subchart.
func hasFilesOf(chart *helmchart.Chart, helm *object.HelmRelease) bool {
	ours, theirs := maps.Clone(chart.Values), maps.Clone(helm.Defaults)
	isShared := func(key string, _ any) bool {
		return key == "global" || slices.ContainsFunc(chart.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == key }) ||
			slices.ContainsFunc(chart.Metadata.Dependencies, func(sub *helmchart.Dependency) bool { return sub.Alias == key })
	}
	maps.DeleteFunc(ours, isShared)
	maps.DeleteFunc(theirs, isShared)
	// Helm adds the values that a chart imports from its subcharts.
	maps.DeleteFunc(theirs, func(key string, _ any) bool { return ours[key] == nil && len(chart.Metadata.Dependencies) > 0 })
	return sameJSON(withoutBlanks(ours), withoutBlanks(theirs)) && !slices.ContainsFunc(chart.Files, func(file *common.File) bool {
		return helm.Files[file.Name] != nil && !bytes.Equal(file.Data, helm.Files[file.Name])
	})
}

// keepHelmsTexts puts the kept fields into the documents and the state. Its notice tells of those that are new.
func (r *rendering) keepHelmsTexts(rendered Rendered) (notices []string) {
	var earlier []object.KeptField
	if len(r.cluster.Stored) > 0 {
		earlier = r.cluster.Stored[0].AsHelm
	}
	var names []string
	for _, document := range rendered.Documents {
		o := document.Object
		kept := slices.DeleteFunc(slices.Clone(earlier), func(field object.KeptField) bool {
			return field.Object != object.RefOf(o).String() || field.Rendered != object.DigestOf(field.Path.Get(o.Object))
		})
		if len(kept) == 0 {
			if kept = r.asHelmRendered(o, rendered); len(kept) > 0 {
				names = append(names, lookupName(o)+" "+string(kept[0].Path))
			}
		}
		for _, field := range kept {
			setKept(o, field, rendered.State.Secrets)
		}
		rendered.State.AsHelm = append(rendered.State.AsHelm, kept...)
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"Helm has rendered another text from the same values, which stays until the chart renders that field otherwise: " + strings.Join(names, ", ")}
}

func setKept(o *object.Object, field object.KeptField, secrets *object.Secrets) {
	var value any
	_ = kjson.Unmarshal(field.Value, &value) // It was encoded from JSON.
	ours, _ := field.Path.Get(o.Object).(string)
	if text, isText := value.(string); isText && slices.Contains(secrets.Fields, ours) && !slices.Contains(secrets.Fields, text) {
		secrets.Fields = append(secrets.Fields, text)
	}
	field.Path.Set(o.Object, value)
}

// asHelmRendered returns the fields that Helm has rendered otherwise, and that are live as it has.
func (r *rendering) asHelmRendered(o *object.Object, rendered Rendered) (kept []object.KeptField) {
	takeOver, ref := rendered.TakeOver, object.RefOf(o)
	if takeOver == nil || takeOver.Changed || !takeOver.sameFiles || object.IsHook(o) || ref.Is(object.CRD) {
		return nil
	}
	at := slices.IndexFunc(takeOver.Documents, func(helms object.Document) bool { return object.RefOf(helms.Object) == ref })
	if at < 0 {
		return nil
	}
	ref.Namespace = cmp.Or(ref.Namespace, r.source.Release.Namespace)
	isGenerated := generatedValuesOf(o, rendered.State)
	eachCosmeticDifference("", o.Object, takeOver.Documents[at].Object.Object, func(path object.Pointer, ours, theirs any) {
		if isGenerated(ours) || strings.HasPrefix(string(path), "/metadata/") {
			return
		}
		if live := r.live(o.GetAPIVersion(), ref); live != nil && object.Matches(theirs, path.Get(live.Object)) {
			value, _ := json.Marshal(theirs) // It was decoded from JSON.
			kept = append(kept, object.KeptField{Object: object.RefOf(o).String(), Path: path, Rendered: object.DigestOf(ours), Value: value})
		}
	})
	return kept
}

// generatedValuesOf tells the values of an object that hold something generated. Those have rules of their own.
func generatedValuesOf(o *object.Object, state *object.Chart) func(value any) bool {
	var texts []string
	isGenerated := generated.FieldsIn(state)
	for _, leaf := range object.Leaves(o) {
		if isGenerated[object.LeafName(o, leaf.Path)] {
			texts = append(texts, leaf.Text, base64.StdEncoding.EncodeToString([]byte(leaf.Text)))
		}
	}
	return func(value any) (holds bool) {
		eachValue(value, nil, func(_ []string, text string) { holds = holds || slices.Contains(texts, text) })
		return holds
	}
}

// eachCosmeticDifference visits the texts that differ, and the places in which only blanks do. Any other difference, such as
// an image or a resource limit, may be a post-renderer's work, and belongs into the config.
func eachCosmeticDifference(path object.Pointer, ours, theirs any, visit func(path object.Pointer, ours, theirs any)) {
	ourFields, isOurMap := ours.(map[string]any)
	theirFields, isTheirMap := theirs.(map[string]any)
	ourItems, _ := ours.([]any)
	theirItems, _ := theirs.([]any)
	_, isOurText := ours.(string)
	_, isTheirText := theirs.(string)
	switch {
	case reflect.DeepEqual(ours, theirs):
	case isOurMap && isTheirMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(ourFields)), maps.Keys(theirFields))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			if key != "image" && key != "limits" && key != "requests" {
				eachCosmeticDifference(path.Below(key), ourFields[key], theirFields[key], visit)
			}
		}
	case len(ourItems) == len(theirItems) && sameJSON(namesOf(ourItems), namesOf(theirItems)) && len(ourItems) > 0:
		for n := range ourItems {
			eachCosmeticDifference(path.Below(strconv.Itoa(n)), ourItems[n], theirItems[n], visit)
		}
	case isOurText && isTheirText, sameJSON(withoutBlanks(ours), withoutBlanks(theirs)):
		visit(path, ours, theirs)
	}
}

func namesOf(items []any) (names []string) {
	for _, item := range items {
		fields, _ := item.(map[string]any)
		names = append(names, object.String(fields, "name"))
	}
	return names
}

// withoutBlanks leaves out what a template prints for null, and an item that then has only a name. Items come sorted. It may return nil.
func withoutBlanks(value any) any {
	var rest []string
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			if item = withoutBlanks(item); item != nil {
				rest = append(rest, fmt.Sprintf("%q:%v", key, item))
			}
		}
	case []any:
		for _, item := range typed {
			fields, _ := item.(map[string]any)
			_, isVariable := fields["value"]
			if item = withoutBlanks(item); item != nil && (!isVariable || withoutBlanks(fields["value"]) != nil) {
				rest = append(rest, fmt.Sprint(item))
			}
		}
	case nil:
	default:
		if text := fmt.Sprint(typed); !slices.Contains([]string{"", "null", "<nil>"}, text) {
			return strconv.Quote(text)
		}
	}
	if slices.Sort(rest); len(rest) == 0 {
		return nil
	}
	return rest
}
