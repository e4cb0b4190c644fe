package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/source"
)

var sopsChecksum = regexp.MustCompile(`mac"?:\s*["']?ENC\[`)

// encryptedText returns a file's text if SOPS has encrypted it, and else nil.
func encryptedText(file source.File) []byte {
	text, _ := config.PlainText(file.Name, file.Content)
	if !bytes.Contains(text, []byte("ENC[")) || !sopsChecksum.Match(text) || config.CheckSize(text) != nil {
		return nil
	}
	for _, document := range documentsIn(text) {
		// An operator decrypts such an object in the cluster, and its plain text must not get there.
		if strings.HasPrefix(fieldOf(document, "kind").Value, "Sops") {
			return nil
		} else if fieldOf(fieldOf(document, "sops"), "mac").Value != "" {
			return text
		}
	}
	return nil
}

// decrypt runs the user's sops on an encrypted file, through pipes, and also returns the texts that were encrypted.
// Any other file is returned as it is.
func decrypt(ctx context.Context, file source.File) (_ source.File, secrets []string, err error) {
	text, format := encryptedText(file), "yaml"
	if text == nil {
		return file, nil, nil
	} else if json.Valid(text) {
		format = "json"
	}
	arguments := []string{"--decrypt", "--input-type", format, "--output-type", format}
	if runtime.GOOS != "windows" {
		arguments = append(arguments, "/dev/stdin") // A sops before 3.10 needs a name.
	}
	sops := exec.CommandContext(ctx, "sops", arguments...)
	sops.Stdin = bytes.NewReader(text)
	file.Content, err = sops.Output()
	if failure, ran := errors.AsType[*exec.ExitError](err); ran {
		return file, nil, fmt.Errorf("%s: sops cannot decrypt it; check that sops --decrypt works for this user:\n%s", file.Name, bytes.TrimSpace(failure.Stderr))
	} else if err != nil {
		return file, nil, fmt.Errorf("%s is encrypted with SOPS, and sops cannot be run; install it, and put it on the PATH: %w", file.Name, err)
	}
	wasPlain := map[string]bool{}
	for _, document := range documentsIn(text) {
		eachScalar(document, func(value string) { wasPlain[value] = true })
	}
	for _, document := range documentsIn(file.Content) {
		eachScalar(document, func(value string) {
			if !wasPlain[value] {
				secrets = append(secrets, value)
			}
		})
	}
	return file, secrets, nil
}

// documentsIn stops at the first that is malformed, which the decoding reports.
func documentsIn(text []byte) (documents []*yaml.Node) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return documents
		}
		documents = append(documents, document.Content...)
	}
}

// eachScalar visits the texts and numbers that are values, and not keys.
func eachScalar(node *yaml.Node, visit func(string)) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!bool" && node.Tag != "!!null" {
		visit(node.Value)
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			eachScalar(child, visit)
		}
	}
}
