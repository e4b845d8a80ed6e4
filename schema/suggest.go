package schema

import "strings"

// suggest returns ` (did you mean "x"?)` for the choice nearest to word, or nothing if none is near.
func suggest(word string, choices []string) string {
	if len(word) > MaxNameLength {
		return ""
	}
	hint, nearest := "", (len(word)+1)/3+1
	for _, choice := range choices {
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < nearest {
			hint, nearest = ` (did you mean "`+choice+`"?)`, d
		}
	}
	return hint
}

// distance counts the insertions, deletions, replacements and swaps that turn a into b.
func distance(a, b string) int {
	var before, above, row [MaxNameLength + 1]int
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		before, above, row[0] = above, row, i
		for j := 1; j <= len(b); j++ {
			row[j] = min(above[j], row[j-1], above[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = above[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
