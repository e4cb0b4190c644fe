package crd

import (
	"fmt"
	"reflect"
	"strings"
)

// prunedPaths returns the paths at which a decoded JSON value has something that its pruned copy lacks.
func prunedPaths(path string, whole, pruned any) (paths []string) {
	switch whole := whole.(type) {
	case nil:
		return nil
	case map[string]any:
		if left, kept := pruned.(map[string]any); kept {
			for key, value := range whole {
				paths = append(paths, prunedPaths(path+"."+key, value, left[key])...)
			}
			return paths
		}
	case []any:
		if left, kept := pruned.([]any); kept && len(left) == len(whole) {
			for i, item := range whole {
				paths = append(paths, prunedPaths(fmt.Sprintf("%s[%d]", path, i), item, left[i])...)
			}
			return paths
		}
	}
	if reflect.DeepEqual(whole, pruned) {
		return nil
	}
	return []string{strings.TrimPrefix(path, ".")}
}
