package sequences

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// login matches a password by the name before it. That finds one which only a plan has drawn, and which is never stored.
var login = regexp.MustCompile(`\b(admin|` + strings.Join(users.names, "|") + `):([[:alnum:]]{16}|[[:xdigit:]]{64})\b`)

// shown is a text that people without the right to read Secrets may see.
type shown struct{ source, text string }

// statusAnswers makes sure that there is a status to search.
func statusAnswers(o *observation) *fault {
	if o.status.code == 1 || o.status.code == refused {
		return broken("status fails after "+o.verb, "It ended with "+o.status.ending()+".", o.status)
	}
	return nil
}

func leaksNothing(o *observation) *fault {
	secrets := o.world.secrets()
	for _, s := range slices.Concat(o.outputs(), o.world.storedTexts()) {
		if leak := findLeak(s.text, secrets); leak != "" {
			return &fault{s.source + " shows a secret", "It has " + leak + ".\n" + indent(s.text)}
		}
	}
	return nil
}

func (o *observation) outputs() []shown {
	outputs := []shown{{"the preview of " + o.verb, o.preview.output}, {o.verb, o.result.output}, {"status", o.status.output}}
	if o.second != nil {
		outputs = append(outputs, shown{o.verb, o.second.output})
	}
	return outputs
}

// storedTexts returns the summaries and the Events. Those about an object without a namespace go to the default one.
func (w *world) storedTexts() (texts []shown) {
	objects := w.list(stateNamespace, configMapKind)
	for _, namespace := range append(allNamespaces(), "default") {
		objects = append(objects, w.list(namespace, eventKind)...)
	}
	for _, o := range objects {
		if text := fmt.Sprint(o.Object); strings.Contains(text, w.Name) {
			texts = append(texts, shown{"a stored " + o.GetKind(), text})
		}
	}
	return texts
}

// secrets lists all that has been given, generated or edited into a Secret, even if it is long gone.
func (w *world) secrets() []string {
	return slices.Concat(givenPasswords, []string{firstPassword}, w.editedSecrets, w.ledger.seen)
}

func findLeak(text string, secrets []string) string {
	for _, secret := range secrets {
		for _, form := range encodings(secret) {
			if strings.Contains(text, form) {
				return form + ", which is a form of " + secret
			}
		}
	}
	return login.FindString(text)
}

func encodings(secret string) []string {
	forms := append(disguises(secret), url.QueryEscape(secret), url.PathEscape(secret))
	// Within a longer text, base64 depends on where the secret starts. Each form has only the groups that the secret fills.
	for start := range 3 {
		rest := secret[start:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return forms
}
