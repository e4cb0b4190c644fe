package render

import (
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// quotations are the ways in which kustomize repeats its input in an error, each with what stands in its place.
var quotations = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile("(?s) with config: `.*\n`"), ""},
	{regexp.MustCompile("(?s)(cannot (?:decode|unmarshal|construct) !!\\w+) `.*`"), "$1"},
	{regexp.MustCompile(`(errors|kustomization file under .*?):\n\s*`), "$1: "},
	// What follows these is a patch, an object or a line of a file.
	{regexp.MustCompile(`(?s)literal sources \[.*`), "each entry of literals must be KEY=VALUE"},
	{regexp.MustCompile(`(?s)line \[.*`), "a line is not UTF-8"},
	{regexp.MustCompile(`(?s)(Transformer|configuration): decoding .*`), "$1: the JSON patch is malformed"},
	{regexp.MustCompile(`(?s)(:| from)? \[patch: .*|, (Patch|JsonOp)=.*| in object .*|:? (map|\[\]interface \{\})[\[{].*`), ""},
	{regexp.MustCompile(`(?s)(out of bounds|a target for patch|invalid document separator)[ :].*`), "$1"},
	{regexp.MustCompile(`(?s)(: node contents| for the following resource| in)?:?\n.*`), ""},
}

var escapedLineBreak = regexp.MustCompile(`\\+n`)

// withoutValues takes from an error of kustomize what it quotes. The secrets are masked too, for a way that is not listed.
func withoutValues(err error, secrets []string) error {
	message := config.WithoutAnchorNames(err).Error()
	// An error about a component is quoted as a whole.
	if outer, inner, found := strings.Cut(message, `accumulateDirectory: "`); found {
		message = outer + escapedLineBreak.ReplaceAllString(strings.TrimSuffix(inner, `"`), "\n")
	}
	for _, quotation := range quotations {
		message = quotation.pattern.ReplaceAllString(message, quotation.instead)
	}
	var redactor object.Redactor
	for _, secret := range secrets {
		redactor.LearnText(secret)
	}
	return errors.New(redactor.Redact(message))
}

// secretsOf returns the values of each Secret and Secret generator in a document.
func secretsOf(node *yaml.Node) (secrets []string) {
	if fieldOf(node, "kind").Value == object.Secret.Kind {
		for _, values := range []*yaml.Node{fieldOf(node, "data"), fieldOf(node, "stringData")} {
			for i := 1; i < len(values.Content); i += 2 {
				secrets = append(secrets, values.Content[i].Value)
			}
		}
	}
	for _, generator := range fieldOf(node, "secretGenerator").Content {
		for _, literal := range fieldOf(generator, "literals").Content {
			secrets = append(secrets, literal.Value[strings.Index(literal.Value, "=")+1:])
		}
	}
	for _, item := range fieldOf(node, "items").Content {
		secrets = append(secrets, secretsOf(item)...)
	}
	return secrets
}
