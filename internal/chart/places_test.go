package chart_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	charts "github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/object"
)

// printings are ways to print a password for each user. Each has a pattern that finds the password of USER.
var printings = map[string]struct{ template, finds string }{
	"own Secrets":        {each("---\n" + secretText("login-{{ . }}", "password: {{ PW }}")), `login-USER .data.password=(\w+)`},
	"own namespaces":     {each("---\n" + secretText("db, namespace: {{ . }}", "password: {{ PW }}")), `/USER/db .data.password=(\w+)`},
	"own keys":           {secretText("s", each("  {{ . }}: {{ PW }}")), `data.USER=(\w+)`},
	"lines":              {inFile("{{ . }}:{{ PW }}"), `(?:=|\n)USER:(\w+)`},
	"the name behind":    {inFile("{{ PW }} {{ . }}"), `(\w+) USER\n`},
	"the name above":     {inFile("- name: {{ . }}\n      role: x\n      password: {{ PW }}"), `name: USER\n.*\n +password: (\w+)`},
	"the name below":     {inFile("- password: {{ PW }}\n      user: {{ . }}"), `password: (\w+)\n +user: USER\n`},
	"sections":           {inFile("[{{ . }}]\n    password = {{ PW }}"), `\[USER\]\npassword = (\w+)`},
	"two in a line":      {inFile("{{ . }}:{{ randAlpha 12 }}:{{ PW }}"), `(?:=|\n)USER:(\w+:\w+)`},
	"hashes":             {inFile("{{ . }}:{{ PW | sha256sum }}"), `(?:=|\n)USER:(\w+)`},
	"lower case":         {inFile("{{ . }}:{{ PW | lower }}"), `(?:=|\n)USER:(\w+)`},
	"short and composed": {inFile("{{ . }}:{{ randAlpha 6 }}{{ randNumeric 6 }}"), `(?:=|\n)USER:(\w+)`},
	"base64":             {inFile("{{ . }}:{{ PW | b64enc }}"), `(?:=|\n)USER:([\w=+/]+)`},
	"upper case names":   {inFile("{{ upper . }}={{ PW }}"), `(?i)(?:=|\n)USER=(\w+)`},
	"one line":           {secretText("s", `file: "{{ range .Values.users }}{{ . }}={{ PW }},{{ end }}"`), `[=,]USER=(\w+)`},
	"JSON": {
		`{{ $all := list }}{{ range .Values.users }}{{ $all = append $all (dict "password" (PW) "user" .) }}{{ end }}` + secretText("s", "file: {{ toJson $all | quote }}"),
		`"password":"(\w+)","user":"USER"`,
	},
	"a counted loop": {
		secretText("s", "file: |", "{{- range $i := until (len .Values.users) }}", "  {{ index $.Values.users $i }}:{{ PW }}", "{{- end }}"),
		`(?:=|\n)USER:(\w+)`,
	},
	"numbered keys": {
		secretText("s", "{{- range $i := until (len .Values.users) }}", "{{ $i }}-word: {{ PW }}", "{{ $i }}-user: {{ index $.Values.users $i }}", "{{- end }}"),
		`user=USER\n.*word=(\w+)`,
	},
	"optional lines": {
		secretText("s", "file: |") + optional("ann") + optional("bob") + optional("bob-admin") + optional("carol") + optional("dave") + optional("eve"),
		`(?:=|\n)USER_PASSWORD=(\w+)`,
	},
	"items of one name": {
		`{{ $all := list }}{{ range append .Values.users "root" }}{{ $all = append $all (dict "name" "app" "contact" (dict "mail" .)) }}{{ end }}` +
			secretText("s", "file: |", "{{- range $all }}", "  {{ .name }} {{ .contact.mail }} {{ PW }}", "{{- end }}"),
		`app USER (\w+)`,
	},
	"a list of an object": {objectText("Widget", "w", "spec", "logins:", each("  - {login: {{ . }}, word: {{ PW }}}")), `login=USER\n.*word=(\w+)`},
	"arguments":           {objectText("Widget", "w", "spec", "args:", each("  - --login={{ . }}:{{ PW }}")), `login=USER:(\w+)`},
}

func each(text string) string { return "{{- range .Values.users }}\n" + text + "\n{{- end }}" }

func optional(user string) string {
	return `{{- if has "` + user + `" .Values.users }}` + "\n    " + user + "_PASSWORD={{ PW }}\n{{- end }}\n"
}

func inFile(lines string) string { return secretText("s", "file: |", each("    "+lines)) }

func printed(template string) chartText {
	return chartText{"all": strings.ReplaceAll(template, "PW", "randAlphaNum 20"), "settings": settingsText("c", "a: b")}
}

func usersFlag(users []string) string { return "users={" + strings.Join(users, ",") + "}" }

func (in *installed) passwordOf(user, finds string) string {
	in.Helper()
	var all strings.Builder
	fields := in.fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		all.WriteString(name + "=" + fields[name] + "\n")
	}
	match := regexp.MustCompile(strings.ReplaceAll(finds, "USER", user)).FindStringSubmatch(all.String())
	if match == nil {
		in.Fatalf("%s has no password in\n%s", user, all.String())
	}
	return match[1]
}

func TestEachUserKeepsTheirPasswordHoweverTheListChanges(t *testing.T) {
	everyone := []string{"ann", "bob", "bob-admin", "carol", "dave", "eve"}
	for name, printing := range printings {
		for _, record := range []string{"kept", "lost", "older"} {
			t.Run(name+", record "+record, func(t *testing.T) {
				t.Parallel()
				in, chart, random := newInstalled(t), printed(printing.template), rand.New(rand.NewPCG(1, uint64(len(name))))
				present, owners, older := map[string]string{}, map[string]string{}, in.cluster
				for step := range 8 {
					users := slices.Clone(everyone)
					random.Shuffle(len(users), func(a, b int) { users[a], users[b] = users[b], users[a] })
					users = users[:1+random.IntN(4)]
					if record == "lost" {
						in.loseRecord()
					} else if record == "older" && step > 0 {
						in.cluster = older
					}
					// Where a file has no list, or a key has only a number, the run may stop instead.
					if loaded, _ := in.try(chart, usersFlag(users)); len(loaded.Unclear) > 0 && slices.Contains([]string{"optional lines", "numbered keys"}, name) {
						continue
					}
					if in.apply(chart, usersFlag(users)); step == 0 {
						older = in.cluster
					}
					now := map[string]string{}
					for _, user := range users {
						now[user] = in.passwordOf(user, printing.finds)
						if before := present[user]; before != "" && before != now[user] {
							t.Fatalf("step %d, %v: the password of %s has changed", step, users, user)
						} else if owner := owners[now[user]]; owner != "" && owner != user {
							t.Fatalf("step %d, %v: %s has the password of %s", step, users, user, owner)
						}
						owners[now[user]] = user
					}
					present = now
				}
			})
		}
	}
}

func TestNumberedKeysFollowTheirUsersOrStop(t *testing.T) {
	chart := printed(secretText("s", "{{- range $i, $user := .Values.users }}", "USER_{{ $i }}: {{ $user }}", "WORD_{{ $i }}: {{ PW }}", "{{- end }}"))
	in := newInstalled(t)
	in.apply(chart, "users={ann,bob}")
	ann, bob := in.field("Secret/s .data.WORD_0"), in.field("Secret/s .data.WORD_1")
	in.apply(chart, "users={eve,bob,ann}")
	in.want("Secret/s .data.WORD_1", bob)
	in.want("Secret/s .data.WORD_2", ann)
	if in.field("Secret/s .data.WORD_0") == ann {
		t.Error("eve has the password of ann")
	}
	in.loseRecord()
	in.wantUnclear(chart, "users={bob,ann}", "Secret/ns/s:WORD_0:bob", "Secret/ns/s:WORD_1:ann")
	in.wantUnclear(chart, "users={eve,bob,ann,dave}")
}

func TestItemKeepsItsPasswordWhenItsOtherFieldsChange(t *testing.T) {
	chart := printed(inFile("{{ .name }} {{ .role }} {{ PW }}"))
	in := newInstalled(t)
	in.apply(chart, "users[0].name=ann,users[0].role=read,users[1].name=bob,users[1].role=read")
	bob := in.passwordOf("bob", `USER \w+ (\w+)`)
	if in.apply(chart, "users[0].name=bob,users[0].role=write"); in.passwordOf("bob", `USER write (\w+)`) != bob {
		t.Error("the password has changed")
	}
	in.loseRecord()
	in.wantUnclear(chart, "users[0].name=bob,users[0].role=admin", "Secret/ns/s:file:bob")
}

func TestRenamedValueStopsTheRunUntilItIsCopiedOrAskedFor(t *testing.T) {
	before := chartText{"secret": secretText("s", drawnPassword, drawnToken)}
	for place, after := range map[string]chartText{
		"Secret/ns/s:word":        {"other": secretText("s", "word: {{ randAlphaNum 32 }}", drawnToken)},
		"Secret/ns/t:password":    {"secret": secretText("t", drawnPassword) + "---\n" + secretText("s", drawnToken)},
		"Secret/apart/t:password": {"secret": secretText("t, namespace: apart", drawnPassword) + "---\n" + secretText("s", drawnToken)},
	} {
		for _, hasRecord := range []bool{true, false} {
			t.Run(fmt.Sprint(place, hasRecord), func(t *testing.T) {
				in := newInstalled(t)
				if in.apply(before); !hasRecord {
					in.loseRecord()
				}
				in.wantUnclear(after, "", place)
				password, asked := in.field(passwordField), *in
				asked.live, asked.regenerate = maps.Clone(in.live), []string{place}
				if strings.Contains(content(t, asked.apply(after).Documents), base64.StdEncoding.EncodeToString([]byte(password))) {
					t.Error("--regenerate has kept the value")
				}

				parts := strings.FieldsFunc(place, func(r rune) bool { return r == '/' || r == ':' })
				name := keyOf(parts[0], parts[1], parts[2])
				in.live[name] = cmp.Or(in.live[name], mustDecode(t, secretText(parts[2], "a: b")).Documents[0].Object)
				object.Set(in.live[name].Object, base64.StdEncoding.EncodeToString([]byte(password)), "data", parts[3])
				in.apply(after)
				in.want(name+" .data."+parts[3], password)
			})
		}
	}
}

func TestValuesInOneFileAreNotMixedUp(t *testing.T) {
	section := func(name string) string {
		return "  [" + name + "]\n    host = {{ .Values.host }}\n    password = {{ PW }}"
	}
	file := func(lines ...string) chartText {
		return printed(secretText("s", append([]string{"file: |"}, lines...)...))
	}
	const finds = `\[USER\]\n.*\npassword = (\w+)`
	for _, hasRecord := range []bool{true, false} {
		in := newInstalled(t)
		in.apply(file(section("db"), section("cache")), "host=a")
		db, cache := in.passwordOf("db", finds), in.passwordOf("cache", finds)
		if !hasRecord {
			in.loseRecord()
		}
		in.wantUnclear(file(section("queue"), section("cache")), "host=a", "Secret/ns/s:file:queue.password")
		in.apply(file(section("cache"), section("queue"), section("db")), "host=a")
		if in.passwordOf("db", finds) != db || in.passwordOf("cache", finds) != cache || slices.Contains([]string{db, cache}, in.passwordOf("queue", finds)) {
			t.Errorf("%s and %s have become\n%s", db, cache, in.field("Secret/s .data.file"))
		}
	}
}

func TestLiveValueOutranksTheRecord(t *testing.T) {
	const address = "url: db://app:{{ $p }}@db"
	chart := chartText{"secret": "{{ $p := randAlphaNum 20 }}" + secretText("s", "password: {{ $p }}", "{{- if .Values.url }}", address, "{{- end }}")}
	for _, live := range []string{"by-hand", "12345678", "a: b #c", "x\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: evil}}", `"quoted"`} {
		in := newInstalled(t)
		in.apply(chart)
		in.edit("Secret/s", ".data.password", live)
		for _, set := range []string{"", "a=b"} {
			if loaded := in.apply(chart, set); len(loaded.Documents) != 1 {
				t.Errorf("%q has added an object", live)
			}
			in.want(passwordField, live)
		}
		if in.apply(chart, "url=true"); !strings.Contains(live, "\n") {
			in.want("Secret/s .data.url", "db://app:"+live+"@db")
		}
	}
}

func TestLostSecretComesBackFromTheRecordOrFromHelms(t *testing.T) {
	for name, chart := range map[string]chartText{
		"drawn":     {"secret": secretText("s", drawnPassword)},
		"disguised": {"secret": secretText("s", "password: {{ randAlphaNum 20 | sha256sum }}")},
		"read back": {"templates/_a.tpl": readBackPassword, "secret": secretText("s", `password: {{ include "password" . }}`)},
	} {
		t.Run(name, func(t *testing.T) {
			chart["settings"] = settingsText("c", "a: b")
			in := newInstalled(t)
			in.apply(chart)
			password := in.field(passwordField)
			delete(in.live, "Secret/s")
			in.apply(chart, "a=b")
			in.want(passwordField, password)

			in = newInstalled(t)
			in.installByHelm(chart)
			password = in.field(passwordField)
			in.cluster.Helm = &object.HelmRelease{Revision: 3, EverDeployed: true, Manifests: []string{secretText("s", "password: "+password), chart["settings"]}}
			delete(in.live, "Secret/s")
			in.apply(chart)
			in.want(passwordField, password)
		})
	}
}

func TestRegenerate(t *testing.T) {
	in, chart := newInstalled(t), printed(inFile("{{ . }}:{{ PW }}")).with(chartText{
		"templates/_a.tpl": strings.ReplaceAll(readBackPassword, `"s"`, `"t"`),
		"secret":           secretText("t", `password: {{ include "password" . }}`, drawnToken),
	})
	in.apply(chart, "users={ann,bob}")
	before := in.fields()
	in.regenerate = []string{"Secret/ns/t:password"}
	in.apply(chart, "users={ann,bob},a=b")
	in.wantChanged(before, "Secret/t .data.password")

	ann, bob := in.passwordOf("ann", `USER:(\w+)`), in.passwordOf("bob", `USER:(\w+)`)
	in.regenerate = []string{"secret/s:file:bob"}
	if in.apply(chart, "users={ann,bob},a=b"); in.passwordOf("ann", `USER:(\w+)`) != ann || in.passwordOf("bob", `USER:(\w+)`) == bob {
		t.Errorf("%s and %s have become\n%s", ann, bob, in.field("Secret/s .data.file"))
	}
	_, err := in.tryWith(chart, charts.ValueFlags{Set: []string{"users={ann}"}, Regenerate: []string{"Secret/ns/t:pasword"}})
	wantBadInput(t, err, "--regenerate Secret/ns/t:pasword: the chart generates no value there")
}

func TestRandomAnnotationRollsPodsWithEachChange(t *testing.T) {
	for _, call := range []string{"randAlphaNum 5", "uuidv4", "now | unixEpoch", "randAlphaNum 20 | sha256sum"} {
		inFakeTime(t, call, func(in *installed) {
			chart := chartText{"secret": secretText("s", drawnPassword), "pods": podsText(call)}
			in.installByHelm(chart)
			for _, step := range []struct{ set, changes string }{{"", ""}, {"a=b", podsSum}, {"a=b", ""}, {"a=c", podsSum}} {
				before := in.fields()
				time.Sleep(time.Hour)
				in.apply(chart, step.set)
				in.wantChanged(before, slices.DeleteFunc([]string{step.changes}, func(name string) bool { return name == "" })...)
			}
		})
	}
}

func TestRenderingWithoutAClusterSaysWhatItHasDrawn(t *testing.T) {
	in, chart := newInstalled(t), chartText{"secret": secretText("s", drawnPassword)}
	in.cluster.Lookup, in.cluster.OwnSecrets, in.cluster.Printed = nil, nil, true
	if notices := in.begin(chart).Notices; len(notices) != 1 || !strings.Contains(notices[0], "new values were drawn for Secret/ns/s:password") {
		t.Errorf("got %q", notices)
	}
	if in.loseRecord(); len(in.begin(chart, "password=given").Notices) > 0 {
		t.Error("a value that does not show is reported")
	}
}

func TestMarkedLoopsRenderAsPlainOnes(t *testing.T) {
	const loops = `{{ range $k, $v := dict "b" 1 "a" 2 -}} {{ $k }}{{ $v }} {{- end }};{{ range list 1 2 3 }}{{ if eq . 2 }}{{ break }}{{ end }}{{ . }}{{ end }};` +
		`{{ range .Values.none }}x{{ else }}none{{ end }};{{ range $v := splitList "}}" "a}}b" }}{{ $v }}{{ end }};{{ "{{ range .A }}" }};{{ range 2 }}{{ . }}{{ end }}`
	in := newInstalled(t)
	in.apply(chartText{"settings": settingsText("c", `a: "`+loops+`;{{ randAlphaNum 20 }}"`)})
	before := in.fields()
	in.loseRecord()
	in.apply(chartText{"settings": settingsText("c", `a: "`+loops+`;{{ randAlphaNum 20 }}"`)})
	if in.wantChanged(before); !strings.HasPrefix(in.field("ConfigMap/c .data.a"), "a2b1;1;none;ab;{{ range .A }};01;") {
		t.Errorf("got %q", in.field("ConfigMap/c .data.a"))
	}
}

func BenchmarkGeneratedValues(b *testing.B) {
	for _, name := range []string{"own Secrets", "lines", "lower case"} {
		for _, count := range []int{30, 300, 3000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				users := make([]string, count)
				for n := range users {
					users[n] = fmt.Sprint("user", n)
				}
				// The second rendering reads each value from a list that has changed.
				for b.Loop() {
					in := newInstalled(b)
					in.installByHelm(printed(printings[name].template), usersFlag(users))
					in.begin(printed(printings[name].template), usersFlag(users[1:]))
				}
			})
		}
	}
}

func TestHandEditIsNoReasonToDoubtANewValue(t *testing.T) {
	in, chart := newInstalled(t), chartText{"secret": secretText("s", drawnPassword, "{{- if .Values.token }}", drawnToken, "{{- end }}")}
	in.apply(chart)
	in.edit("Secret/s", ".data.password", "edited-by-hand")
	in.apply(chart, "token=true")
	in.want(passwordField, "edited-by-hand")
}

func TestLinesThatOnlyTheirNamesTellApart(t *testing.T) {
	const finds = `(?:=|\n)USER_PASSWORD=(\w+)`
	for _, form := range []string{"PW", "PW | sha256sum"} {
		file := func(names ...string) chartText {
			lines := []string{"file: |"}
			for _, name := range names {
				lines = append(lines, "  "+name+"_PASSWORD={{ "+form+" }}")
			}
			return printed(secretText("s", lines...))
		}
		in := newInstalled(t)
		in.apply(file("A", "B"))
		a, b := in.passwordOf("A", finds), in.passwordOf("B", finds)
		if in.apply(file("B", "A")); in.passwordOf("A", finds) != a || in.passwordOf("B", finds) != b {
			t.Errorf("%s and %s have become\n%s", a, b, in.field("Secret/s .data.file"))
		}
		in.wantUnclear(file("B", "C"), "", "Secret/ns/s:file:C_PASSWORD")
		in.regenerate = []string{"Secret/ns/s:file:C_PASSWORD"}
		if in.apply(file("B", "C")); in.passwordOf("B", finds) != b || slices.Contains([]string{a, b}, in.passwordOf("C", finds)) {
			t.Errorf("%s and %s have become\n%s", a, b, in.field("Secret/s .data.file"))
		}
	}
}

func TestDisguiseFollowsWhatItIsMadeWith(t *testing.T) {
	in, chart := newInstalled(t), printed(secretText("s", "sum: {{ print (PW) .Values.salt | sha256sum }}"))
	in.apply(chart, "salt=a")
	first := in.fields()
	in.apply(chart, "salt=b")
	in.wantChanged(first, "Secret/s .data.sum")
	in.apply(chart, "salt=a")
	in.wantChanged(first)
}

func TestDroppedSettingIsNoReasonToDoubtANewValue(t *testing.T) {
	in := newInstalled(t)
	in.apply(chartText{"secret": secretText("s", "smtp-host: mail.example.com")})
	in.wantUnclear(chartText{"secret": secretText("s", drawnToken)}, "")
}

func TestKeyOfASecretCountsForMoreThanItsCopies(t *testing.T) {
	chart := chartText{"all": "{{ $p := randAlphaNum 20 }}" + settingsText("a", "url: db://app:{{ $p }}@db") + "---\n" + secretText("s", "password: {{ $p }}")}
	for _, copyIsLost := range []bool{false, true} {
		in := newInstalled(t)
		in.apply(chart)
		in.edit("Secret/s", ".data.password", "a-newer-password")
		if copyIsLost {
			delete(in.live, "ConfigMap/a")
		}
		in.apply(chart)
		in.want(passwordField, "a-newer-password")
		in.want("ConfigMap/a .data.url", "db://app:a-newer-password@db")
	}
}

func TestPlacesThatDisagreeAtATakeOverStayAsTheyAre(t *testing.T) {
	in := newInstalled(t)
	chart := chartText{"secret": "{{ $p := randAlphaNum 20 }}" + secretText("s", "password: {{ $p }}", "url: db://app:{{ $p }}@db")}
	in.installByHelm(chart)
	in.edit("Secret/s", ".data.password", "a-newer-password")
	before := in.fields()
	for _, set := range []string{"", "a=b"} {
		in.apply(chart, set)
		in.wantChanged(before)
	}
}
