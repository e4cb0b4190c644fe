package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// TemplateAdvice is the message for a {{ }} where YAML expects a value.
const TemplateAdvice = "an unrendered {{ }} template; if this is a chart, give its folder; else put the value in quotes"

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// syntaxCauses are mistakes that the parser reports by their symptom. Those that may be text inside
// a string count only near the line that it names.
var syntaxCauses = []struct {
	line     *regexp.Regexp
	anywhere bool
	message  string
}{
	{regexp.MustCompile(`^<{7} `), true, "a Git conflict marker; finish the merge"},
	{regexp.MustCompile("^```"), true, "a Markdown fence; remove the lines with ```"},
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), false, "a tab indents this line; YAML needs spaces"},
	{regexp.MustCompile(`^[^#"']*\x{A0}`), false, "a no-break space, as pasted from a web page; type a plain one"},
	{regexp.MustCompile(`^[^#"']*\{\{`), false, TemplateAdvice},
}

// SyntaxError words the parser's error about text, which starts at firstLine of a manifest or config file.
func SyntaxError(file string, firstLine int, text []byte, err error) error {
	if err := unknownAliasError(file, firstLine, text, err); err != nil {
		return err
	}
	match := syntaxLine.FindStringSubmatch(err.Error())
	if match == nil {
		return fmt.Errorf("%s:%d: %w", file, firstLine, err)
	}
	reported, _ := strconv.Atoi(match[1])
	reported = max(reported, 1)
	for i, line := range strings.Split(string(text), "\n") {
		near := i+1 >= reported-1 && (i+1 <= reported+1 || strings.Contains(err.Error(), "tab"))
		for _, cause := range syntaxCauses {
			if (near || cause.anywhere) && cause.line.MatchString(line) {
				return fmt.Errorf("%s:%d: %s", file, firstLine+i, cause.message)
			}
		}
	}
	return fmt.Errorf("%s:%d: malformed YAML: %s; check the indentation and quotes from this line on",
		file, firstLine+reported-1, strings.TrimPrefix(err.Error(), match[0]))
}
