package render

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/internal/object"
)

const (
	first  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  op: \"=\"\n  text: |\n    one\n    two\n"
	second = "apiVersion: v1\nkind: Service\nmetadata:\n  name: b\nspec:\n  ports:\n  - port: 80\n"
	clean  = first + "---\n" + second

	firstJSON  = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"op": "=", "text": "one\ntwo\n"}}`
	secondJSON = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "b"}, "spec": {"ports": [{"port": 80}]}}`
)

func content(t *testing.T, documents []object.Document) string {
	t.Helper()
	var objects []map[string]any
	for _, document := range documents {
		objects = append(objects, document.Object.Object)
	}
	encoded, err := json.Marshal(objects)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func mustDecode(t *testing.T, text string) Decoded {
	t.Helper()
	decoded, err := Decode("in.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	want := content(t, mustDecode(t, clean).Documents)
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":               "\uFEFF" + clean,
		"joined with BOMs":  "\uFEFF" + first + "\uFEFF---\n" + second,
		"PowerShell":        utf16(unicode.LittleEndian, strings.ReplaceAll(clean, "\n", "\r\n")),
		"UTF-16BE":          utf16(unicode.BigEndian, clean),
		"empty documents":   "---\n# only a comment\n---\n\n---\n" + first + "---\n---\nnull\n---\n" + second + "---",
		"markers":           "%YAML 1.1\n--- # one\n" + first + "...\n" + second + "...\n",
		"bare =":            strings.Replace(clean, `"="`, "=", 1),
		"merge keys":        strings.Replace(clean, "  op: \"=\"\n", "  <<: [&m {op: \"=\", text: lost}, *m]\n", 1),
		"repeated key":      strings.Replace(clean, "\ndata:\n", "\ndata:\n  op: lost\n", 1),
		"repeated JSON key": strings.Replace(firstJSON, `"op"`, `"op": "lost", "op"`, 1) + secondJSON,
		"JSON stream":       firstJSON + "\n\t" + secondJSON,
		"JSON documents":    firstJSON + "\n---\n" + secondJSON,
		"JSON array":        "[" + firstJSON + "," + secondJSON + "]",
		"List":              "apiVersion: v1\nkind: List\nitems:\n- " + firstJSON + "\n- " + secondJSON,
		"export": first + "---\n" + strings.Replace(second, "spec:\n",
			"  uid: x\n  resourceVersion: \"7\"\n  creationTimestamp: 2024-01-01T00:00:00Z\n  managedFields: [{manager: m}]\n"+
				"  annotations: {kubectl.kubernetes.io/last-applied-configuration: x}\nstatus: {loadBalancer: {}}\nspec:\n  clusterIP: 10.0.0.9\n", 1),
		"Helm hooks": clean + "---\n# Source: chart/test.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test, weight: 1}}}\n" +
			"---\n{apiVersion: v1, kind: Namespace, metadata: {name: d, annotations: {helm.sh/hook: 'pre-delete,post-delete'}}}",
	} {
		t.Run(name, func(t *testing.T) {
			decoded := mustDecode(t, text)
			if got := content(t, decoded.Documents); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if wantNotices := map[string]int{"repeated key": 1, "repeated JSON key": 1, "Helm hooks": 2}[name]; len(decoded.Notices) != wantNotices {
				t.Errorf("notices: %q, want %d", decoded.Notices, wantNotices)
			}
		})
	}
}

func TestBadInputNamesItsLineAndCause(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata:\n"
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		first + "---\nkind: [":                                           "in.yaml:11: malformed YAML",
		head + "\tname: x\n":                                             "in.yaml:4: a tab",
		head + "  name: {{ .Values.name }}\n":                            "in.yaml:4: an unrendered {{ }}",
		"{{- if .Values.on }}\n" + first:                                 "in.yaml:1: an unrendered {{ }}",
		head + "<<<<<<< HEAD\n  name: x\n=======\n":                      "in.yaml:4: a Git conflict marker",
		"version https://git-lfs.github.com/spec/v1\noid x\n":            "in.yaml:1: this is a Git LFS pointer",
		"<html></html>":                                                  "in.yaml:1: this is an HTML",
		"404: Not Found":                                                 "in.yaml:1: the document has no kind",
		"Not Found":                                                      "in.yaml:1: this is plain text",
		"kind: Secret\nmetadata: {name: x}":                              "in.yaml:1: the Secret has no apiVersion",
		head + "  name: 123\n":                                           "in.yaml:4: metadata.name must be text",
		head + "  name: a/b\n":                                           "in.yaml:4: a name or namespace cannot hold /",
		head + "  name: x\n  labels:\n    on: yes\n":                     "in.yaml:6: metadata.labels.on must be text",
		head + "  name: x\nsops:\n  mac: ENC[x]\n":                       "in.yaml:6: this document is encrypted with SOPS",
		head + "  name: x\ndata:\n  key: hunter2!\n":                     "in.yaml:6: data.key is not base64",
		head + "  name: x\nstringData:\n  pin: 8675309\n":                "in.yaml:6: stringData.pin must be text",
		head + "  name: caf\xe9\n":                                       "in.yaml:4: this line is not UTF-8",
		second + "  - {port: 80, protocol: TCP}\n":                       "in.yaml:8: duplicate port 80/TCP",
		first + second:                                                   "in.yaml:11: a second kind in one document",
		"{apiVersion: v1, kind: Secret, metadata: {name: x}}\n" + second: "in.yaml:",
		firstJSON + "\n\n{\"kind\": \"List\", \"items\": [\n{}]}":        "in.yaml:4: the document has no kind",
		firstJSON + "\n" + secondJSON[:40]:                               "in.yaml:",
		firstJSON + "\n{\n\"a\": 1\n\"b\": 2}":                           "in.yaml:4: malformed JSON",
		second + "  selector: {version: 1}\n":                            "in.yaml:8: spec.selector.version must be text",
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: x},\nspec: {jobTemplate: {spec: {template: {metadata: {labels: {v: 1}}}}}}}": "in.yaml:2: spec.jobTemplate.spec.template.metadata.labels.v must be text",
		laughs:       "aliases expand",
		"a: &a [*a]": "in.yaml:1:",
		strings.Repeat("a: {", 300) + strings.Repeat("}", 300):           "nested more than",
		strings.Repeat("a: 1\n---\n", maxDocuments+1):                    "in.yaml: more than 50000 objects",
		"kind: List\nitems:\n" + strings.Repeat("- 1\n", maxDocuments+1): "in.yaml:1: more than 50000 objects",
		"[" + strings.Repeat("1,", maxDocuments) + "1]":                  "in.yaml:1: more than 50000 objects",
	} {
		_, err := Decode("in.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		} else if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "8675309") {
			t.Errorf("a Secret's value is in %q", err)
		}
	}
}

func TestScalarsAreReadAsKubectlReadsThem(t *testing.T) {
	for _, scalar := range []string{"yes", "Off", "'no'", "0644", "0x1f", "1_000", "1.0", "1e3", "0.5", "~", "2024-01-02", "1.10.0", "12:30", `"{{ .Name }}"`, "!!str 5"} {
		text := "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: x}\nvalue: " + scalar
		kubectl, err := yaml.YAMLToJSON([]byte(text))
		if got := content(t, mustDecode(t, text).Documents); err != nil || got != "["+string(kubectl)+"]" {
			t.Errorf("%s: got %s, want %s (%v)", scalar, got, kubectl, err)
		}
	}
}

func TestGeneratedNamesFollowTheContent(t *testing.T) {
	name := func(prefix, value string) string {
		return mustDecode(t, "{apiVersion: batch/v1, kind: Job, metadata: {generateName: "+prefix+"}, spec: {x: "+value+"}}").Documents[0].Object.GetName()
	}
	if a, again, b := name("job-", "a"), name("job-", "a"), name("job-", "b"); a != again || a == b || !strings.HasPrefix(a, "job-") {
		t.Errorf("names %s, %s and %s", a, again, b)
	}
	if long := name(strings.Repeat("x", 80), "a"); len(long) != 63 {
		t.Errorf("%s is not 63 long", long)
	}
}

func TestNoObjectIsLostWhateverSurroundsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 300 {
		text, want := pick("", "---\n", "# title\n\n"), []string{}
		for i := range 1 + random.IntN(6) {
			value := pick("plain", "---", "a\n---\nb\n", "...\n", "# no comment", "yes", "{{ x }}", "é☃", "", " lead", "0644")
			fields := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": fmt.Sprint("c", i)}, "data": map[string]any{"v": value}}
			encode := []func(any) ([]byte, error){yaml.Marshal, json.Marshal}[random.IntN(2)]
			document, _ := encode(fields)
			want = append(want, fmt.Sprintf("in.yaml:%d=%s", 1+strings.Count(text, "\n"), value))
			text += strings.TrimSuffix(string(document), "\n") + "\n" + pick("---\n", "--- # next\n", "...\n", "...\n---\n", "---\n# empty\n---\n")
		}
		var got []string
		for _, document := range mustDecode(t, strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))).Documents {
			got = append(got, document.Origin+"="+object.String(document.Object.Object, "data", "v"))
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("got %q, want %q, from:\n%s", got, want, text)
		}
	}
}

// FuzzDecode checks that whatever is accepted has a name, and reads the same when written out again.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{clean, firstJSON + secondJSON, "a: &a [*a]", "kind: List\nitems: [" + firstJSON + "]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		decoded, err := Decode("fuzz", input)
		if err != nil {
			return
		}
		for _, document := range decoded.Documents {
			if ref := object.RefOf(document.Object); ref.Name == "" || ref.Kind == "" {
				t.Fatalf("accepted %v", document.Object)
			}
			once := content(t, []object.Document{document})
			if twice := content(t, mustDecode(t, once).Documents); twice != once {
				t.Fatalf("%s became %s", once, twice)
			}
		}
	})
}

func TestExportedClaimKeepsOnlyAVolumeThatItAskedFor(t *testing.T) {
	for annotation, want := range map[string]string{"pv.kubernetes.io/bound-by-controller": "", "pv.kubernetes.io/bind-completed": "v"} {
		claim := mustDecode(t, `{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: v},
			metadata: {name: c, uid: u, annotations: {`+annotation+`: "yes"}}}`).Documents[0].Object
		if got := object.String(claim.Object, "spec", "volumeName"); got != want || claim.GetAnnotations() != nil {
			t.Errorf("%s: volume %q, annotations %v", annotation, got, claim.GetAnnotations())
		}
	}
}
