package chart

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// runAltered alters the given values that are among the texts. WithOthers also alters what is generated, and Secrets that are looked up.
// It reads nothing new from the cluster.
func (t tracer) runAltered(ctx context.Context, texts []string, withOthers bool) (generated.Output, error) {
	chosen, values := map[string]bool{}, slices.Clone(t.result.Values)
	for _, text := range texts {
		chosen[text] = text != ""
	}
	for i, value := range values {
		if texts := generated.TextsOf(value); withOthers && len(texts) == 1 && !strings.Contains(texts[0], "\n") && value.Value[0] == '"' {
			values[i].Value, _ = json.Marshal(altered(texts[0]))
		}
	}
	functions := generated.Replay(values, t.known.Now)
	if !t.keepsChecks {
		functions["fail"], functions["semverCompare"] = func(string) string { return "" }, chartutil.IsCompatibleRange
	}
	other := *t.templates
	other.values = common.Values(alteredValue(map[string]any(t.values), func(text string) bool { return chosen[text] }).(map[string]any))
	wasHidden := func(live *object.Object) bool { return t.result.Unlisted[lookupName(live)] }
	return other.runner(ctx, func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		key := lookupKey{apiVersion, kind, namespace, name}
		fields := runtime.DeepCopyJSON(t.lookups.found[key])
		if t.result.NotFound[kind+"/"+name] || fields == nil {
			return map[string]any{}, nil
		} else if len(fields) == 0 {
			fields = t.earlierSecret(key)
		} else if items := object.Maps(fields, "items"); name == "" && len(items) > 0 {
			object.SetMaps(fields, slices.DeleteFunc(items, liveTest(wasHidden).ofFields), "items")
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

func alteredValue(value any, chosen func(text string) bool) any {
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
		if chosen(typed) {
			return altered(typed)
		}
	case int64:
		if chosen(strconv.FormatInt(typed, 10)) {
			return typed + 1
		}
	case float64:
		if chosen(strconv.FormatFloat(typed, 'f', -1, 64)) {
			return typed + 1
		}
	}
	return value
}

// parsed returns the fields of a text that is a map in YAML or JSON, or nil.
func parsed(text string) (fields map[string]any) {
	if !strings.Contains(text, ":") || strings.Contains(text, "{{") || yaml.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// altered returns a text of the same build in which each letter and digit is the next one.
// A map keeps its keys, since the chart may parse it, and a template only gets longer.
func altered(text string) string {
	if fields := parsed(text); len(fields) > 0 && (strings.Contains(text, "\n") || strings.HasPrefix(text, "{")) {
		write := yaml.Marshal
		if strings.HasPrefix(text, "{") {
			write = json.Marshal
		}
		encoded, _ := write(alteredValue(fields, func(string) bool { return true })) // Decoded JSON always encodes.
		if string(encoded) != text {
			return string(encoded)
		}
	}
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
