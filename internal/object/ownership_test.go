package object

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t testing.TB, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestDifferences(t *testing.T) {
	const tcp, udp = `'k:{"port":53,"protocol":"TCP"}'`, `'k:{"port":53,"protocol":"UDP"}'`
	const itemC, itemD = `'k:{"name":"c"}'`, `'k:{"name":"d"}'`
	// A slight difference has a ~ before it, and an unsent field a -.
	for name, test := range map[string]struct{ sent, live, ours, theirs, want string }{
		"owned, and rewritten by the server": {"{cpu: 0.5}", "{cpu: 500m}", "{f:cpu: {}}", "{}", "[~spec.cpu]"},
		"owned, with another value":          {"{a: 1}", "{a: 2}", "{f:a: {}}", "{}", "[spec.a]"},
		"owned, and not sent":                {"{a: 1}", "{a: 1, b: 2}", "{f:a: {}, f:b: {}}", "{}", "[-spec.b]"},
		"shared, and not sent":               {"{a: 1}", "{a: 1, b: 2}", "{f:a: {}, f:b: {}}", "{f:b: {}}", "[]"},
		"taken":                              {"{a: 1, b: 2}", "{a: 1, b: 3}", "{f:a: {}}", "{f:b: {}}", "[spec.b]"},
		"taken, with the same value":         {"{a: 1, b: 2}", "{a: 1, b: 2}", "{f:a: {}}", "{f:b: {}}", "[]"},
		"removed":                            {"{a: 1, m: {b: 2}}", "{a: 1}", "{f:a: {}}", "{}", "[spec.m]"},
		"a false that the server leaves out": {"{a: 1, b: false}", "{a: 1}", "{f:a: {}, f:b: {}}", "{}", "[~spec.b]"},
		"a false that was removed":           {"{a: 1, b: false}", "{a: 1}", "{f:a: {}}", "{}", "[spec.b]"},
		"added by another":                   {"{a: 1}", "{a: 1, b: 2}", "{f:a: {}}", "{f:b: {}}", "[]"},
		"atomic map widened":                 {"{a: 1, m: {x: p}}", "{a: 1, m: {x: p, z: q}}", "{f:a: {}}", "{f:m: {}}", "[spec.m]"},
		"a default in an atomic list":        {"{l: [{a: 1}]}", "{l: [{a: 1, b: 2}]}", "{f:l: {}}", "{}", "[~spec.l]"},
		"an item more in an atomic list":     {"{l: [a]}", "{l: [a, b]}", "{f:l: {}}", "{}", "[spec.l]"},
		"every field of a map taken":         {"{m: {x: 1}}", "{m: {x: 2}}", "{f:m: {}}", "{f:m: {f:x: {}}}", "[spec.m.x]"},
		"empty list filled":                  {"{a: 1, l: []}", "{a: 1, l: [x]}", "{f:a: {}}", "{f:l: {}}", "[spec.l]"},
		"empty and null":                     {"{a: 1, l: [], z: null}", "{a: 1}", "{f:a: {}}", "{}", "[~spec.l]"},
		"set":                                {"{l: [a, b]}", "{l: [a]}", `{f:l: {'v:"a"': {}}}`, "{}", "[spec.l]"},
		"defaulted key": {"{l: [{port: 53}, {port: 53, protocol: UDP, name: u}]}", "{l: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, name: u}]}",
			"{f:l: {" + tcp + ": {f:port: {}}, " + udp + ": {f:port: {}, f:protocol: {}, f:name: {}}}}", "{}", "[]"},
		"field of an item": {"{l: [{name: c, image: a}]}", "{l: [{name: c, image: b}]}", `{f:l: {` + itemC + `: {f:name: {}}}}`, "{}", "[spec.l[c].image]"},
		"an item that is not sent": {"{l: [{name: c}]}", "{l: [{name: c}, {name: d}]}",
			`{f:l: {` + itemC + `: {f:name: {}}, ` + itemD + `: {f:name: {}}}}`, "{}", "[-spec.l[d]]"},
		"no managers, and defaults":      {"{l: [{name: c, image: a}]}", "{l: [{name: c, image: a, policy: p}]}", "null", "null", "[]"},
		"no managers, and another value": {"{l: [{name: c, image: a}]}", "{l: [{name: c, image: b, policy: p}]}", "null", "null", "[spec.l]"},
	} {
		sent := &Object{Object: parse(t, "{kind: K, metadata: {name: x}, spec: "+test.sent+"}")}
		live := &Object{Object: parse(t, fmt.Sprintf(`{spec: %s, metadata: {managedFields: [{manager: "staged-installer:a", operation: Apply, fieldsV1: {f:spec: %s}},
			{manager: kubectl-edit, operation: Update, fieldsV1: {f:spec: %s}}]}}`, test.live, test.ours, test.theirs))}
		var found []string
		for _, d := range Differences(sent, live, "staged-installer:a") {
			found = append(found, map[bool]string{true: "~"}[d.Slight]+map[bool]string{true: "-"}[d.Unsent]+d.Path.String())
		}
		if got := fmt.Sprint(found); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, test := range []struct{ want, have, changes string }{
		{"{a: 1, off: false, l: []}", "{a: 1, defaulted: 2}", "[]"},
		{"{limits: {cpu: 0.5}}", "{limits: {cpu: 500m}}", "[]"},
		{"{version: '1.10'}", "{version: '1.1'}", "[{version 1.1 1.10}]"},
		{"{l: [{name: b, v: 1}, {name: c}]}", "{l: [{name: a}, {name: b, v: 2}]}", "[{l[b].v 2 1} {l[c] <nil> map[name:c]}]"},
		{"{args: [a]}", "{args: [a, b]}", "[{args [a b] [a]}]"},
	} {
		if got := fmt.Sprint(Compare(parse(t, test.want), parse(t, test.have))); got != test.changes {
			t.Errorf("%s against %s: got %s, want %s", test.want, test.have, got, test.changes)
		}
	}
}

func TestRedactor(t *testing.T) {
	var redactor Redactor
	// "hunter2\nsecond \"line\"" and "true"
	redactor.Learn(&Object{Object: parse(t, `{apiVersion: v1, kind: Secret, data: {a: aHVudGVyMgpzZWNvbmQgImxpbmUi, b: dHJ1ZQ==}}`)})
	got := redactor.Redact(`true: hunter2, second "line", "hunter2\nsecond \"line\"", aHVudGVyMgpzZWNvbmQgImxpbmUi`)
	if want := `true: ***, ***, "***", ***`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPointers(t *testing.T) {
	const shipped, live = "{a/b: 1, l: [{name: x, v: 1}, {name: new, v: 1}], s: [p, q]}", "{a/b: 2, l: [{name: added}, {name: x, v: 2}], s: [p]}"
	for pointer, want := range map[Pointer][2]string{
		"/a~1b":  {"{a/b: 2, l: [{name: x, v: 1}, {name: new, v: 1}], s: [p, q]}", "{l: [{name: x, v: 1}, {name: new, v: 1}], s: [p, q]}"},
		"/l/0/v": {"{a/b: 1, l: [{name: x, v: 2}, {name: new, v: 1}], s: [p, q]}", "{a/b: 1, l: [{name: x}, {name: new, v: 1}], s: [p, q]}"},
		"/l/1/v": {shipped, "{a/b: 1, l: [{name: x, v: 1}, {name: new}], s: [p, q]}"},
		"/s/1":   {"{a/b: 1, l: [{name: x, v: 1}, {name: new, v: 1}], s: [p]}", "{a/b: 1, l: [{name: x, v: 1}, {name: new, v: 1}], s: [p]}"},
		"/no/9":  {shipped, shipped},
	} {
		copied, removed := parse(t, shipped), parse(t, shipped)
		pointer.CopyField(copied, parse(t, live))
		pointer.Remove(removed)
		if got := fmt.Sprint(copied, removed); got != fmt.Sprint(parse(t, want[0]), parse(t, want[1])) {
			t.Errorf("%s: got %s", pointer, got)
		}
	}
}

func TestShortSecretsAreBlanked(t *testing.T) {
	var redactor Redactor
	for _, secret := range []string{"abc", "p@ss", "k9Zq", "731", "no", "redis", "true", "my-db", "admin", "7"} {
		redactor.LearnText(secret)
	}
	redactor.LearnNames("redis-master", "redis", "my-db", "grafana-admin")
	for text, want := range map[string]string{
		"the password abc is too short":                 "the password *** is too short",
		"cannot log in with abc.":                       "cannot log in with ***.",
		"--password=p@ss, db://user:abc@host":           "--password=***, db://user:***@host",
		`Invalid value: "731"`:                          `Invalid value: "***"`,
		"denied the request: PIN 731 is weak\nuser/abc": "denied the request: PIN *** is weak\nuser/***",
		"policy 'p' denied request: 731 is not true":    "policy 'p' denied request: *** is not true",
		"731 objects, and no endpoints":                 "731 objects, and no endpoints",
		"Secret/team/abc, abc-webhook, abcd":            "Secret/team/abc, abc-webhook, abcd",
		"mysql -pk9Zq, db/k9Zq":                         "mysql -p***, db/***",
		`Invalid value: "db/abc", for "redis-master"`:   `Invalid value: "db/***", for "redis-master"`,
		"kubectl logs -n redis":                         "kubectl logs -n redis",
		"ConfigMap/team/my-db, Secret/grafana-admin":    "ConfigMap/team/my-db, Secret/grafana-admin",
		"mysql -predis, -pabc, -pabcd, x-pabc":          "mysql -p***, -p***, -pabcd, x-pabc",
		"cannot log in with admin":                      "cannot log in with ***",
		"redis://:redis@redis-master, db://app:7@db":    "redis://:***@redis-master, db://app:***@db",
		"--password=redis, pin: 731":                    "--password=***, pin: ***",
		"denied the request: grafana-admin has redis":   "denied the request: grafana-admin has ***",
	} {
		if got := redactor.Redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for field, want := range map[string]string{
		"https://host/login/abc": "https://host/login/***", "db://app:admin@db": "db://app:***@db", "db://app:7@db": "db://app:***@db",
		"login app redis 731": "login app *** ***", "redis-master:7": "redis-master:7",
	} {
		if got := redactor.Mask(field); got != want {
			t.Errorf("a field shows as %q, want %q", got, want)
		}
	}
	if got := redactor.RedactOwn("kubectl get pods -l abc=server"); got != "kubectl get pods -l abc=server" {
		t.Errorf("a command shows as %q", got)
	}
}
