package render

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

// eachWayIn loads a manifest from every place that takes YAML. A manifest of several documents is no patch.
func eachWayIn(t *testing.T, manifest string, check func(t *testing.T, load func() error)) {
	const head = "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- name: a\n  sources: [{ref: in}]\n"
	indented := strings.ReplaceAll("\n"+manifest, "\n", "\n      ")
	ways := map[string]map[string]string{
		"file":          {"in/a.yaml": manifest},
		"folder":        {},
		"UTF-16":        {"in/a.yaml": utf16(unicode.LittleEndian, manifest), "in/kustomization.yaml": "resources: [a.yaml]"},
		"kustomization": {"in/a.yaml": manifest, "in/kustomization.yaml": "resources: [a.yaml]"},
	}
	for i, document := range strings.Split(manifest, "\n---\n") {
		ways["folder"][fmt.Sprintf("in/%d.yaml", i)] = document
	}
	if !strings.Contains(manifest, "\n---\n") {
		ways["patch"] = map[string]string{"in/a.yaml": first, "c": head + "  patches:\n  - patch: |" + indented}
		ways["check"] = map[string]string{"in/a.yaml": first, "c": head + "  verify:\n  - expect: allowed\n    object:" + indented}
		ways["kustomization's patch"] = map[string]string{
			"in/a.yaml": first, "in/kustomization.yaml": "resources: [a.yaml]\npatches:\n  - patch: |" + indented,
		}
		transformer := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npatch: |" + indented
		ways["transformer"] = map[string]string{"in/t": transformer, "in/kustomization.yaml": "transformers: [t]"}
		ways["inline transformer"] = map[string]string{
			"in/kustomization.yaml": "transformers:\n- |" + strings.ReplaceAll("\n"+transformer, "\n", "\n  "),
		}
	}
	for name, files := range ways {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.Mkdir(filepath.Join(dir, "in"), 0o700))
			must(t, os.WriteFile(filepath.Join(dir, "c"), []byte(head), 0o600))
			for file, content := range files {
				must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
			}
			check(t, func() error {
				installation, err := source.ReadConfig(nil, filepath.Join(dir, "c"))
				if err == nil {
					_, err = loadWith(t, &source.Loader{}, installation.Releases[0])
				}
				return err
			})
		})
	}
}

func TestErrorAboutAnAliasHoldsNoValue(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: *hunter2\n"
	eachWayIn(t, secret, func(t *testing.T, load func() error) {
		if err := load(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	})
	_, err := Decode("f", []byte(first+"---\n"+secret))
	wantBadInput(t, err, "f:15: an alias names no earlier anchor")
}

func TestAliasesAreRefusedBeforeTheyFillTheMemory(t *testing.T) {
	laughs := func(name, levels int) string {
		text := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a%d}\na0: &a0 {k: {k: v}}", name)
		for i := 1; i <= levels; i++ {
			text += fmt.Sprintf("\na%d: &a%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
		}
		return text
	}
	var many []string
	for i := range 2000 {
		many = append(many, laughs(i, 4))
	}
	for name, manifest := range map[string]string{
		"one deep document": laughs(0, 30),
		"many modest ones":  strings.Join(many, "\n---\n"),
		"a long key":        thing + "[&a {? " + strings.Repeat("x", 1<<18) + ": v}" + strings.Repeat(", *a", 5000) + "]",
		"a long text":       thing + "[&a " + strings.Repeat("x", 1<<18) + strings.Repeat(", *a", 100) + "]",
		"escapes":           thing + `[&a "` + strings.Repeat("<", 1<<16) + `"` + strings.Repeat(", *a", 20) + "]",
		"indentation": thing + `[&a "` + strings.Repeat(`x\n`, 1<<13) + `", ` +
			strings.Repeat("{a: ", 150) + "[*a, *a, *a]" + strings.Repeat("}", 150) + "]",
		"an anchor in itself": thing + "&a [*a]",
	} {
		t.Run(name, func(t *testing.T) {
			eachWayIn(t, manifest, func(t *testing.T, load func() error) {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				err := load()
				runtime.ReadMemStats(&after)
				if err == nil || strings.Count(err.Error(), config.ErrAliases.Error()) != 1 {
					t.Errorf("got %.500v", err)
				}
				// All that was ever allocated is more than was in use at any time.
				if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 200 {
					t.Errorf("it allocated %d MiB", allocated)
				}
			})
		})
	}
}

func TestAliasesOfAPatchCountForEachTarget(t *testing.T) {
	patch := "{kind: ConfigMap, metadata: {name: x}, stringData: {a: &a " + strings.Repeat("x", 1<<14) + ", b: *a, c: *a}}"
	objects := "{apiVersion: v1, kind: Secret, metadata: {name: a}}"
	for i := range 300 {
		objects += fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a%d}}", i)
	}
	for kind, wantRefusal := range map[string]bool{"Config.*": true, "Secret": false} {
		target := "target: {kind: " + kind + "}"
		check := func(way string, err error) {
			if (err != nil) != wantRefusal || (err != nil && !strings.Contains(err.Error(), config.ErrAliases.Error())) {
				t.Errorf("%s, %s: got %.300v", kind, way, err)
			}
		}
		for way, keys := range map[string]string{
			"inline": "patches: [{" + target + ", patch: '" + patch + "'}]", "file": "patches: [{" + target + ", path: p}]",
			"transformer": "transformers: [t]",
		} {
			_, err := load(t, config.Source{Ref: folder(t, map[string]string{
				"kustomization.yaml": "resources: [a.yaml]\n" + keys, "a.yaml": objects, "p": patch,
				"t": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: p, " + target + "}",
			})})
			check(way, err)
		}
		release := config.Release{Sources: []config.Source{{Ref: "-"}}}
		release.Patches = []config.Patch{{Target: &config.Target{Kind: kind}, Patch: patch}}
		_, err := loadWith(t, &source.Loader{Stdin: strings.NewReader(objects)}, release)
		check("config", err)
	}
}
