package config

import (
	"cmp"
	"slices"
	"strings"
)

// Nearest returns the choice that needs the fewest changed letters.
func Nearest(word string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return slices.MinFunc(choices, func(a, b string) int {
		return cmp.Or(distance(word, a)-distance(word, b), strings.Compare(a, b))
	})
}

func distance(a, b string) int {
	from, to := []rune(strings.ToLower(a)), []rune(strings.ToLower(b))
	row := make([]int, len(to)+1)
	for j := range row {
		row[j] = j
	}
	for i := range from {
		diagonal := row[0]
		row[0]++
		for j := range to {
			change := 1
			if from[i] == to[j] {
				change = 0
			}
			diagonal, row[j+1] = row[j+1], min(row[j+1]+1, row[j]+1, diagonal+change)
		}
	}
	return row[len(to)]
}
