// Package suggest finds the name that someone probably meant to type.
// It imports only the standard library.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// maxLength is the longest name, in bytes, that is compared. Comparing is
	// quadratic, and nobody types a longer name by hand.
	maxLength = 128
	// maxWork is how many pairs of bytes a hint may take to find, which is about a millisecond.
	maxWork = 1 << 18
)

// Hint returns ` (did you mean "hall"?)` for the name in among that is nearest
// to name, ready to be appended to a message, or "" when none is near enough
// or there are too many to compare. The order of among does not matter.
func Hint(name string, among []string) string {
	if len(name) > maxLength {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	best, least := "", max(1, len(typed)/3)
	var near []string
	work := 0
	for _, candidate := range among {
		gap := utf8.RuneCountInString(candidate) - len(typed)
		if candidate == name || candidate == "" || len(candidate) > maxLength || max(gap, -gap) > least {
			continue
		}
		if near, work = append(near, candidate), work+len(name)*len(candidate); work > maxWork {
			return ""
		}
	}
	for _, candidate := range near {
		d := distance(typed, []rune(strings.ToLower(candidate)))
		if d < least || d == least && (best == "" || candidate < best) {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	var rows [3][maxLength + 1]int
	older, last, row := rows[0][:len(b)+1], rows[1][:len(b)+1], rows[2][:len(b)+1]
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
