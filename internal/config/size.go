package config

import (
	"bytes"
	"errors"
)

const (
	// maxValues bounds one document, since a parser takes about a thousand bytes for each value.
	maxValues = 400_000
	// smallDocument is a size that is always parsed. It leaves room for the longest text that a cluster stores, whatever signs that has.
	smallDocument = 2 << 20
)

// ErrTooManyValues is the error for a document that is too large to parse.
var ErrTooManyValues = errors.New("the document has more than 400,000 lines and values; split it, or give each item of a list a document of its own")

// CheckSize comes before a document is parsed. It counts each sign that may begin a value, also within a text.
func CheckSize(document []byte) error {
	if len(document) <= smallDocument {
		return nil
	}
	count := 0
	for _, sign := range []string{"\n", ",", "[", "{", "- ", "? "} {
		count += bytes.Count(document, []byte(sign))
	}
	if count > maxValues {
		return ErrTooManyValues
	}
	return nil
}
