package compat

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"
)

// lines is a set of facts about the installer's surface, one a line.
type lines map[string]bool

// retired matches the flags that a command took and ignored. It refuses them now, as CHANGELOG.md says.
var retired = regexp.MustCompile(`^installer (` + strings.Join([]string{
	`(render|images) --state-namespace`,
	`(mirror|pin|version|completion.*) --(state-namespace|kubeconfig|context|namespace)`,
	`(version|completion.*) --timeout`,
	`(run|completion.*) --output`,
	`images --high-availability`,
	`mirror --(set|set-string|high-availability|kube-version|api-versions)`,
	`rollback --allow-mass-prune`,
}, "|") + `)[ :]`)

// wantAllOf fails the test for each line of the fixture that is no longer true. New lines are welcome.
func (l lines) wantAllOf(t *testing.T, commit, file string) {
	t.Helper()
	path := filepath.Join(fixtures, commit, file)
	if *record != "" {
		check(t, os.WriteFile(path, []byte(strings.Join(slices.Sorted(maps.Keys(l)), "\n")+"\n"), 0o644))
	}
	content, err := os.ReadFile(path)
	check(t, err)
	for line := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n") {
		if !l[line] && !retired.MatchString(line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

var (
	commandsInHelp = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	flagInHelp     = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\w+))?  .*?(?:\(default (\S+)\))?$`)
)

// addHelp adds a command, its flags and its subcommands.
func (l lines) addHelp(s *binary.Shell, command string) {
	help, name := s.Run(0, command+" --help"), "installer"+command
	l[name] = true
	for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
		shorthand, flag, valueType, value := match[1], name+" "+match[2], match[3], cmp.Or(match[4], "none")
		// The name of a value's type is left out, so that a flag may become repeatable.
		if valueType != "" {
			flag += " VALUE"
		}
		l[flag+": default "+value] = true
		if valueType == "stringArray" || valueType == "strings" {
			l[flag+": repeatable"] = true
		}
		if shorthand != "" {
			l[flag+": short "+shorthand] = true
		}
	}
	if match := commandsInHelp.FindStringSubmatch(help); match != nil {
		for line := range strings.Lines(match[1]) {
			l.addHelp(s, command+" "+strings.Fields(line)[0])
		}
	}
}

func TestCommandsAndFlags(t *testing.T) {
	forEachCommit(t, func(t *testing.T, commit string) {
		found := lines{}
		found.addHelp(newShell(t, "flags"), "")
		found.wantAllOf(t, commit, "flags.txt")
	})
}

// The help leaves these out, so they are tried.
func TestConnectionFlags(t *testing.T) {
	t.Parallel()
	newShell(t, "flags").Run(0, `status --help --as=a --as-group=a --as-uid=a --as-user-extra=a=b --certificate-authority=a
		--client-certificate=a --client-key=a --cluster=a --disable-compression --insecure-skip-tls-verify
		--request-timeout=1s --server=a -s a --tls-server-name=a --token=a --user=a`)
}

// serveBase serves the remote source of every-key.yaml, to a caller that uses its tokenEnv and caFile.
func serveBase(t testing.TB, s *binary.Shell) {
	const base = "{apiVersion: v1, kind: ConfigMap, metadata: {name: base}}"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer made-up" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, base)
	}))
	t.Cleanup(server.Close)
	s.Program.Env = append(s.Program.Env, "SOURCE_TOKEN=made-up")
	s.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	config, err := os.ReadFile(filepath.Join(s.Dir, "every-key.yaml"))
	check(t, err)
	checksum := fmt.Sprintf("%x", sha256.Sum256([]byte(base)))
	s.Write("every-key.yaml", strings.NewReplacer("URL", server.URL, "CHECKSUM", checksum).Replace(string(config)))
}

// every-key.yaml has each key of the released commits. Add the new ones at a release, and remove none.
func TestConfigKeys(t *testing.T) {
	t.Parallel()
	s := newShell(t, "keys")
	serveBase(t, s)
	s.Run(0, "mirror -c every-key.yaml mirror")
	rendered := s.Run(0, "render -c every-key.yaml")
	for _, effect := range []string{
		"name: base", `number: "3"`, `switch: "true"`, "mirror.test/team/server:1", "minReadySeconds: 7",
		"staged-installer/disabled", "given-inline", "given-in-a-file",
	} {
		if !strings.Contains(rendered, effect) {
			t.Errorf("the rendered release lacks %s", effect)
		}
	}
}

// addFields adds the path and type of each field in a JSON value. It does not look into Kubernetes objects.
func (l lines) addFields(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		l[path+": object"] = true
		for key, field := range value {
			if !strings.HasSuffix(path, ".items[]") {
				l.addFields(path+"."+key, field)
			}
		}
	case []any:
		l[path+": array"] = true
		for _, element := range value {
			l.addFields(path+"[]", element)
		}
	default:
		l[fmt.Sprintf("%s: %T", path, value)] = true
	}
}

func TestJSONFields(t *testing.T) {
	forEachCommit(t, func(t *testing.T, commit string) {
		printedFields(newRelease(t, "fields-"+commit)).wantAllOf(t, commit, "json-fields.txt")
	})
}

// printedFields takes a release through its life, so that optional fields are printed too.
func printedFields(r *release) lines {
	found := lines{}
	prints := func(code int, line string) {
		var document any
		r.Check(json.Unmarshal([]byte(r.Exits(code, line+" -o json")), &document))
		found.addFields(strings.Fields(line)[0]+" ", document)
	}
	serveBase(r.TB, r.Shell)
	prints(0, "mirror -c every-key.yaml mirror")
	for _, line := range []string{"version", "render" + binary.V1, "images" + binary.V1, "rbac" + binary.V1, "plan" + binary.V1, "apply" + binary.V1} {
		prints(0, line)
	}
	prints(2, "history unknown")
	r.EditByHand()
	r.RefuseColour("green")
	prints(1, "apply --rollback-on-failure"+binary.V2)
	r.Server.Down()
	r.Check(r.Client.Delete(r.Context(), r.ConfigMap("only-in-v1")))
	prints(3, "status NAME")
	prints(3, "doctor"+binary.V1)
	r.RefuseColour("plaid")
	for _, line := range []string{
		"repair NAME", "plan --diff" + binary.V2, "apply" + binary.V2, "rollback NAME", "history NAME", "status NAME",
		"uninstall NAME --yes",
	} {
		prints(0, line)
	}
	return found
}
