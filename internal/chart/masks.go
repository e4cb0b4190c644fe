package chart

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/staged-installer/installer/internal/object"
)

// eachValue visits the texts and numbers of decoded values, each with the keys that lead to it.
func eachValue(value any, path []string, visit func(path []string, text string)) {
	switch typed := value.(type) {
	case common.Values:
		eachValue(map[string]any(typed), path, visit)
	case map[string]any:
		for key, item := range typed {
			// In a list of variables, the name tells what the value is.
			if name := object.String(typed, "name"); key == "value" && name != "" {
				key = name
			}
			eachValue(item, append(slices.Clip(path), key), visit)
		}
	case []any:
		for _, item := range typed {
			eachValue(item, path, visit)
		}
	case float64:
		visit(path, strconv.FormatFloat(typed, 'f', -1, 64))
	case string, int64:
		visit(path, fmt.Sprint(typed))
	}
}

var (
	secretKey = regexp.MustCompile(`(?i)(pass(w(or)?d|phrase)?|pwd|token|secrets?|credentials?|` +
		`(api|access|private|secret|licen[sc]e|encryption)[_-]?key)$`)
	referenceKey = regexp.MustCompile(`(?i)^(existing|image)|pullsecret`)
)

// looksSecret reports whether a value's key says that it is a secret, and not the name of one.
func looksSecret(path []string) bool {
	return len(path) > 0 && secretKey.MatchString(path[len(path)-1]) && !referenceKey.MatchString(path[len(path)-1])
}

// maskWords hides the secrets in what a chart has written.
func maskWords(text string, secrets []string) string {
	var redactor object.Redactor
	for _, secret := range secrets {
		redactor.LearnText(secret)
		redactor.LearnText(asSchemaQuotes(secret))
	}
	return redactor.RedactChart(text)
}

// asSchemaQuotes returns a text as it stands between the single quotes of a schema's error.
func asSchemaQuotes(text string) string {
	quoted := strconv.Quote(text)
	return strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(quoted[1 : len(quoted)-1])
}

// place matches where an error points: a template with its line, a field of a template, or the path of a value.
var place = regexp.MustCompile(`[\w./-]+/templates/[\w./-]+(:\d+)*|at <\.[\w.]+>|at '[^']*'`)

// withoutGivenValues hides the secrets, and all that the user has given. A rendering that fails does not show which of that is secret.
func withoutGivenValues(err error, values common.Values, secrets []string) error {
	given := slices.Clone(secrets)
	eachValue(values, nil, func(path []string, text string) {
		if _, err := strconv.ParseFloat(text, 64); err != nil || looksSecret(path) {
			given = append(given, text)
		}
	})
	var masked strings.Builder
	message, start := strings.TrimSpace(err.Error()), 0
	for _, at := range place.FindAllStringIndex(message, -1) {
		masked.WriteString(maskWords(message[start:at[0]], given) + message[at[0]:at[1]])
		start = at[1]
	}
	return errors.New(masked.String() + maskWords(message[start:], given))
}

// eachSecretValue visits the decoded values of the Secrets among the documents.
func eachSecretValue(documents []object.Document, visit func(key, plain string)) {
	for _, document := range documents {
		if object.KindOf(document.Object) != object.Secret {
			continue
		}
		for key, encoded := range object.StringMap(document.Object.Object, "data") {
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			visit(key, string(plain))
		}
	}
}

// longestWord keeps a short value such as "true" from blanking ordinary words.
const longestWord = 5

// heldBySecrets returns the given values that a Secret holds as they are, also as a part of a file or an address.
func heldBySecrets(documents []object.Document, given common.Values) (secrets []string) {
	var all strings.Builder
	eachSecretValue(documents, func(_, plain string) { all.WriteString("\x00" + plain + "\x00") })
	eachValue(given, nil, func(_ []string, text string) {
		sought := text
		if len(text) <= longestWord {
			sought = "\x00" + text + "\x00"
		}
		if text != "" && strings.Contains(all.String(), sought) {
			secrets = append(secrets, text)
		}
	})
	return secrets
}

// valuesOfSecrets leaves out short values, unless their key says that they are secret.
func valuesOfSecrets(documents []object.Document) (secrets []string) {
	eachSecretValue(documents, func(key, plain string) {
		if len(plain) > longestWord || looksSecret([]string{key}) {
			secrets = append(secrets, plain)
		}
	})
	return secrets
}

// namedAsSecrets returns the values whose keys look secret.
func namedAsSecrets(values common.Values) (secrets []string) {
	eachValue(values, nil, func(path []string, text string) {
		if looksSecret(path) && text != "" {
			secrets = append(secrets, text)
		}
	})
	return secrets
}
