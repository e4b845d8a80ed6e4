package orrery_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	fenced      = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^(#+) (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a page without its blocks of code.
func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(text), "")
}

// section returns what is under the heading with an anchor, as GitHub makes them.
func section(page, anchor string) (text string, found bool) {
	start, level := 0, 0
	for _, at := range heading.FindAllStringSubmatchIndex(page, -1) {
		title := strings.ToLower(page[at[4]:at[5]])
		if found && at[3]-at[2] <= level {
			return page[start:at[0]], true
		}
		if !found && strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-") == anchor {
			start, level, found = at[1], at[3]-at[2], true
		}
	}
	return page[start:], found
}
