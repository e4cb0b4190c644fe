package config

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// pinned gives the sum NEW to each source whose ref starts with r, and OTHER to the ref r2.
func pinned(content string) (string, error) {
	file, err := ParseFile("f", []byte(content))
	if err != nil {
		return "", err
	}
	sums := map[Slot]string{}
	for _, source := range file.Sources() {
		if source.Ref == "r2" {
			sums[source.PinSlot] = otherSum
		} else if strings.HasPrefix(source.Ref, "r") {
			sums[source.PinSlot] = newSum
		}
	}
	text, err := WithPins("f", []byte(content), sums)
	return string(text), err
}

var (
	otherSum = strings.Repeat("c", 64)
	// change is «before|after».
	change = regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)
)

func TestPinsChangeNothingElse(t *testing.T) {
	const sources = "# head\nreleases:\n- name: a   # é\n  sources:\n"
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	forms := map[string]func(string) string{
		"plain":  func(text string) string { return text },
		"CRLF":   strings.NewReplacer("\n", "\r\n").Replace,
		"CR":     strings.NewReplacer("\n", "\r").Replace,
		"BOM":    func(text string) string { return "\uFEFF" + text },
		"UTF-16": utf16,
	}
	for name, text := range map[string]string{
		"block":           sources + "  - ref: r  # why«|\n    sha256: NEW»\n\n    # about\n    tokenEnv: T\n",
		"no last newline": sources + "  -   ref: r«|\n      sha256: NEW»",
		"chart":           sources + "  - ref: r\n    repo: x\n    version: 1.0.0«|\n    sha256: NEW»\n    values:\n      sha256: OLD # not a pin\n",
		"folded":          sources + "  - «|sha256: NEW\n    »ref: >-\n      r\n",
		"flow":            sources + "  - {tokenEnv: é, ref: 'r, }'«|, sha256: NEW» }  # c\n  - { ref: r2«|, sha256: OTHER»}\n",
		"one line":        "{releases: [{name: é, sources: [{ref: r«|, sha256: NEW»}, {ref: local}, {ref: r2, sha256: «OLD|OTHER»}]}]}",
		"JSON":            "{\"releases\": [{\"sources\": [{\n\t\"ref\": \"r\"«|,\n\t\"sha256\": \"NEW\"»\n}, {\"ref\": \"r\", \"sha256\": «null|\"NEW\"»}]}]}",
		"stale":           sources + "  # was OLD\n  - sha256:   \"sha256:«OLD|NEW»\"  # c\n    ref: r\n",
		"current":         sources + "  - {ref: r, sha256: " + strings.ToUpper(newSum) + "}\n  - {ref: local, sha256: OLD}\n",
		"empty":           sources + "  - ref: r\n    sha256:«| NEW»  # c\n  - {ref: r, sha256: «''|NEW»}\n  - {sha256:«| NEW» , ref: r}\n  - {ref: r, sha256: «~|NEW»}\n",
		"shared entry":    sources + "  - &e\n    ref: &r r«|\n    sha256: NEW»\n- {name: b, sources: [*e, {ref: *r«|, sha256: NEW»}]}\n",
		"shared list":     "releases:\n- {name: a, sources: &l [{ref: r«|, sha256: NEW»}]}\n- {name: b, sources: *l}\n",
		"shared pin":      sources + "  - {ref: r, sha256: &p «OLD|NEW»}\n  - {ref: r, sha256: *p}\n  - {ref: r2, sha256: «*p|OTHER»}\n  - {ref: local, sha256: «*p|OLD»}\n",
		"merge key":       sources + "  - &e {ref: r«|, sha256: NEW»}\n  - <<: *e\n  - <<: *e\n    ref: r2«|\n    sha256: OTHER»\n  - {<<: *e, ref: local«|, sha256: null»}\n",
	} {
		text = strings.NewReplacer("OLD", oldSum, "NEW", newSum, "OTHER", otherSum).Replace(text)
		for form, write := range forms {
			want := write(change.ReplaceAllString(text, "$2"))
			if got, err := pinned(write(change.ReplaceAllString(text, "$1"))); err != nil || got != want {
				t.Errorf("%s, %s: %v\n%q, want\n%q", name, form, err, got, want)
			}
		}
	}
}

func TestAnEntryWithNoPlaceForAPinIsRefused(t *testing.T) {
	if _, err := pinned("releases:\n- sources: [ref: r]"); err == nil || !strings.Contains(err.Error(), "f:2: the entry is written") {
		t.Errorf("got %v", err)
	}
}
