package render

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/staged-installer/installer/internal/config"
)

func TestErrorOfKustomizeHoldsNoValue(t *testing.T) {
	secret := func(fields string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + fields + "}"
	}
	inline := func(key, text string) string { return key + " |\n      " + strings.ReplaceAll(text, "\n", "\n      ") }
	other := strings.NewReplacer("name: s", "name: t").Replace
	const block = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: "
	valid, neither := secret("stringData: {a: hunter22}"), "kustomization.yaml:4: this is neither a file nor a valid object"
	for name, test := range map[string]struct{ kustomization, file, want string }{
		"inline alias":       {inline("patchesStrategicMerge:\n-", block+"*hunter22"), "", neither},
		"inline on one line": {"patchesStrategicMerge:\n- '" + secret("stringData: {a: *hunter22//x}") + "'", "", neither},
		"inline, no kind":    {inline("transformers:\n-", "password: hunter22"), "", neither},
		"inline tag":         {inline("patchesStrategicMerge:\n-", block+"!!int hunter22"), "", "cannot decode"},
		"tag in a patch":     {"patches: [{path: f}]", block + "!!int hunter22", "cannot decode"},
		"alias in a patch":   {"patchesStrategicMerge: [f]", block + "*hunter22", "an alias names no earlier anchor"},
		"tag":                {"- f", other(block) + "!!int hunter22", "cannot decode !!str"},
		"tag in a list":      {"- f", "{kind: List, items: [" + other(secret("data: {a: !!int hunter22}")) + "]}", "!!str"},
		"no name":            {"- f", "{apiVersion: v1, kind: Secret, stringData: {a: hunter22}}", "missing metadata.name"},
		"no kind":            {"- f", "{apiVersion: v1, stringData: {a: hunter22}}", "missing kind"},
		"map as a key":       {"- f", other(block) + "{{hunter22}}", "invalid map key"},
		"separator":          {"- f", "--- hunter22\n" + valid + "\n--- hunter22\n", "separator"},
		"wrong node":         {"patches: [{path: f}]", secret("stringData: [hunter22]"), "wrong node kind"},
		"no target":          {inline("patches:\n- patch:", "- {op: add, path: /a, value: hunter22}"), "", "must specify a target"},
		"patch and path":     {"patches: [{path: f, patch: 'a: hunter22'}]", "", "at the same time"},
		"old JSON patch":     {"patchesJson6902: [{target: {name: s}, path: f}]", `[{"value": "hunter22"`, "the JSON patch is malformed"},
		"literal":            {"secretGenerator: [{name: g, literals: [a=hunter22, hunter23]}]", "", "must be KEY=VALUE"},
		"variables":          {"secretGenerator: [{name: g, envs: [f]}]", "a=hunter22\xff", "[f]: a line is not UTF-8"},
		"replacement": {
			"replacements: [{source: {name: s, fieldPath: stringData.a, options: {delimiter: x, index: 3}}, " +
				"targets: [{select: {name: s}}]}]", "", "out of bounds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			kustomization := "resources:\n- s.yaml\n" + test.kustomization + "\n"
			dir := folder(t, map[string]string{
				"base/kustomization.yaml": kustomization, "base/s.yaml": valid, "base/f": test.file,
				"part/kustomization.yaml": kustomization + "kind: Component", "part/s.yaml": valid, "part/f": test.file,
				"kustomization.yaml": "components: [part]",
			})
			for _, ref := range []string{dir + "/base", dir} {
				_, err := load(t, config.Source{Ref: ref})
				if wantBadInput(t, err, test.want); err != nil && strings.Contains(err.Error(), "hunter") {
					t.Errorf("it quotes a part of the value: %v", err)
				}
			}
		})
	}
}

func TestKustomizationReadsEveryDocumentOfUTF16(t *testing.T) {
	dir := folder(t, map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": utf16(unicode.LittleEndian, clean)})
	loaded, err := load(t, config.Source{Ref: dir})
	if err != nil || content(t, loaded.Documents) != content(t, mustDecode(t, clean).Documents) {
		t.Errorf("%v: %s", err, content(t, loaded.Documents))
	}
}

func TestPathsOfASource(t *testing.T) {
	dir, err := filepath.EvalSymlinks(folder(t, map[string]string{
		"top/kustomization.yaml": "{resources: [../link, 'https://a.test/b', ../gone], components: [../part], transformers: ['a: b']}",
		"far/base/Kustomization": "{bases: [../../top], secretGenerator: [{name: a, env: a.env, files: [key=a.pem]}]}",
		"part/kustomization.yml": "resources: [",
		"chart/Chart.yaml":       "",
	}))
	must(t, err)
	must(t, os.Symlink("far/base", dir+"/link"))
	for ref, want := range map[string]string{
		"top/kustomization.yaml": "far/base far/base/Kustomization far/base/a.env far/base/a.pem " +
			"gone link part top top/kustomization.yaml",
		"chart/Chart.yaml": "chart",
		"plain.yaml":       "plain.yaml",
	} {
		paths := slices.Sorted(slices.Values(PathsOf(config.Source{Ref: dir + "/" + ref})))
		if got := strings.ReplaceAll(strings.Join(paths, " "), dir+"/", ""); got != want {
			t.Errorf("%s: got %s, want %s", ref, got, want)
		}
	}
}
