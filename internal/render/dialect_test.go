package render

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	kjson "sigs.k8s.io/json"

	"github.com/staged-installer/installer/internal/object"
)

const thing = "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: x}\nvalue: "

// Digests of decoded objects are stored in clusters, so a change here would show as an upgrade.
func TestOddValuesKeepTheirMeaning(t *testing.T) {
	for text, want := range map[string]string{
		"[yes, No, on, 'on', !!str y]":                `[true, false, true, "on", "y"]`,
		"{on: 1, n: 2, 0755: 3, ~: 4, 1.0: 5}":        `{"on": 1, "n": 2, "0755": 3, "~": 4, "1.0": 5}`,
		"[0o17, 0755, 1e3, 2.0, 0.5]":                 `[15, 493, 1000, 2, 0.5]`,
		"[9223372036854775807, 18446744073709551615]": `[9223372036854775807, 18446744073709551615]`,
		"[2024-01-02T03:04:05Z, !!binary aGk=, !x 5]": `["2024-01-02T03:04:05Z", "aGk=", "5"]`,
		"[~, {a: }, [], {}]":                          `[null, {"a": null}, [], {}]`,
		"{a: 1, a: 2}":                                `{"a": 2}`,
		"{a: 1, <<: {a: 2, b: 2}, <<: {b: 3, c: 3}}":  `{"a": 1, "b": 2, "c": 3}`,
		"[&l [{a: 1}, {a: 2}], {<<: *l}]":             `[[{"a": 1}, {"a": 2}], {"a": 1}]`,
	} {
		var value any
		must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(want), &value))
		if diff := cmp.Diff(value, mustDecode(t, thing+text).Documents[0].Object.Object["value"]); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestValuesThatJSONCannotHold(t *testing.T) {
	longAliases := "[&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 500) + "]"
	for text, want := range map[string]string{
		".inf":          "f:4: JSON has no such number",
		"!!int hunter2": "f:4: the value is not a !!int",
		"{<<: 1}":       "f:4: << must name a map",
		longAliases:     "f:4: aliases expand",
	} {
		_, err := Decode("f", []byte(thing+text))
		wantBadInput(t, err, want)
	}
}

func manyKeys(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "  key%06d: v\n", i)
	}
	return text.String()
}

func TestLargeMapKeepsItsKeysAndLines(t *testing.T) {
	const count = 3*maxKeys + 1
	text := thing + "&large\n  <<: {key000200: lost, extra: kept}\n" + manyKeys(count) + "  empty:\ncopy: *large\n"
	fields := mustDecode(t, text).Documents[0].Object.Object
	large := object.Map(fields, "value")
	if len(large) != count+2 || large["key000200"] != "v" || large["extra"] != "kept" {
		t.Errorf("got %v", large)
	}
	if diff := cmp.Diff(large, object.Map(fields, "copy")); diff != "" {
		t.Error(diff)
	}

	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\ndata:\n"
	_, err := Decode("f", []byte(head+manyKeys(count)+"  number: 1\n"))
	wantBadInput(t, err, fmt.Sprintf("f:%d: data.number must be text", count+5))
}

// Comparing each of these keys with every other takes minutes, against a fraction of a second.
func TestLargeMapIsReadInLinearTime(t *testing.T) {
	start := time.Now()
	mustDecode(t, thing+"\n"+manyKeys(100_000))
	if spent := time.Since(start); spent > time.Minute {
		t.Errorf("took %s", spent)
	}
}
