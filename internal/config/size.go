package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// maxDocument is twice the size of the largest object, to leave room for a List.
	maxDocument = 16 << 20
	// maxSigns bounds what is parsed, since a parser takes some hundred bytes for each value.
	maxSigns = 400_000
	// smallDocument is a size that is always parsed. It leaves room for the longest text that a cluster stores, whatever signs that has.
	smallDocument = 2 << 20
	// maxValues bounds what is decoded of one object, which takes about a thousand bytes for each value.
	maxValues = 250_000
)

// ErrTooLarge is the error for a document that is too large to parse.
var ErrTooLarge = errors.New("the document is too large")

const splitAdvice = "split it, or give each item of a list a document of its own"

// CheckSize comes before a document is parsed. It counts each sign that may begin a value, also within a text.
func CheckSize(document []byte) error {
	if len(document) > maxDocument {
		return fmt.Errorf("%w: it is larger than %d MiB, and no cluster stores an object of more than a few; %s", ErrTooLarge, maxDocument>>20, splitAdvice)
	} else if len(document) <= smallDocument {
		return nil
	}
	count := 0
	for _, sign := range []string{"\n", ",", "[", "{", "- ", "? "} {
		count += bytes.Count(document, []byte(sign))
	}
	if count > maxSigns {
		return fmt.Errorf("%w: it has more than 400,000 lines and values; %s", ErrTooLarge, splitAdvice)
	}
	return nil
}

// checkValues comes between parsing and decoding. It counts each item of a List by itself.
func checkValues(root *yaml.Node) error {
	parts := []*yaml.Node{root}
	if len(root.Content) == 1 && root.Content[0].Kind == yaml.MappingNode {
		fields := root.Content[0].Content
		for n := 0; n+1 < len(fields); n += 2 {
			if fields[n].Value == "items" && len(fields[n+1].Content) <= maxValues/5 {
				parts = slices.Concat(fields[:n], fields[n+2:], fields[n+1].Content)
			}
		}
	}
	if slices.ContainsFunc(parts, func(part *yaml.Node) bool { return countValues(part) > maxValues }) {
		return fmt.Errorf("%w: one object has more than 250,000 keys and values; %s", ErrTooLarge, splitAdvice)
	}
	return nil
}

func countValues(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countValues(child)
	}
	return count
}
