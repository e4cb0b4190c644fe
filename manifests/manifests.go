// Package manifests holds the data that is embedded in programs.
package manifests

import _ "embed"

// Sample is a small release with Tekton's shape. Its program is in sample-webhook.
//
//go:embed sample.yaml
var Sample string

// Catalogue describes the releases that can be named as NAME@VERSION.
//
//go:embed catalogue.yaml
var Catalogue []byte
