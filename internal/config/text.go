package config

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// PlainText returns content as UTF-8 with Unix line ends, or says what else it is.
func PlainText(file string, content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", file, err)
	}
	// The last is for files joined with cat, which keep their byte order marks.
	for _, lineEnd := range [][]byte{[]byte("\r\n"), []byte("\r"), []byte("\n\uFEFF")} {
		if bytes.Contains(text, lineEnd) {
			text = bytes.ReplaceAll(text, lineEnd, []byte("\n"))
		}
	}
	start := bytes.ToLower(bytes.TrimSpace(text[:min(len(text), 512)]))
	switch {
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return nil, fmt.Errorf("%s:1: this is a Git LFS pointer, not the file itself; run git lfs pull", file)
	case bytes.HasPrefix(start, []byte("<")) && !bytes.HasPrefix(start, []byte("<<")):
		return nil, fmt.Errorf("%s:1: this is an HTML or XML page, not a manifest; use the address of the raw file", file)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s: this is binary, or UTF-16 without a byte order mark; save it as UTF-8", file)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", file, firstInvalidLine(text))
	}
	return text, nil
}

func firstInvalidLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			break
		}
	}
	return number
}
