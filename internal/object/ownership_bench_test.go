package object

import (
	"fmt"
	"strings"
	"testing"
)

// listOf joins n copies of a pattern, each with its number filled in.
func listOf(n int, pattern string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(pattern, i)
	}
	return strings.Join(items, ", ")
}

func appliedByUs(b *testing.B, content, owned string) (sent, live *Object) {
	managed := "metadata: {managedFields: [{manager: us, operation: Apply, fieldsV1: {" + owned + "}}]}"
	return &Object{Object: parse(b, "{metadata: {name: x}, "+content+"}")},
		&Object{Object: parse(b, "{"+managed+", "+content+"}")}
}

func BenchmarkOwnersOfOneKeyAmong1000(b *testing.B) {
	_, live := appliedByUs(b, "data: {"+listOf(1000, "k%d: v")+"}", "f:data: {"+listOf(1000, "f:k%d: {}")+"}")
	for b.Loop() {
		if len(Owners(live, FieldPath{}.Field("data", "k500"))) != 1 {
			b.Fatal("the key has no owner")
		}
	}
}

func BenchmarkDrift(b *testing.B) {
	const ownedVariable = `'k:{"name":"v%d"}': {.: {}, f:name: {}, f:value: {}}`
	for name, test := range map[string]struct{ content, owned string }{
		"fields": {"spec: {" + listOf(20, "k%d: {a: b}") + "}", "f:spec: {" + listOf(20, "f:k%d: {f:a: {}}") + "}"},
		"items":  {"env: [" + listOf(20, "{name: v%d, value: x}") + "]", "f:env: {" + listOf(20, ownedVariable) + "}"},
	} {
		b.Run(name, func(b *testing.B) {
			sent, live := appliedByUs(b, test.content, test.owned)
			for b.Loop() {
				if drifted := Differences(sent, live, "us"); len(drifted) > 0 {
					b.Fatal(drifted)
				}
			}
		})
	}
}
