package diag

import (
	"slices"
	"strings"
)

// These bound each text that a message quotes from another program.
const (
	maxLines      = 20
	maxLineLength = 2000
)

// FirstLines returns as much of the start of a text as a message quotes.
func FirstLines(text string) string {
	lines := strings.SplitN(strings.TrimRight(text, "\r\n"), "\n", maxLines+1)
	if len(lines) > maxLines {
		lines[maxLines] = "..."
	}
	return joinLines(lines)
}

// LastLines returns as much of the end of a text as a message quotes.
func LastLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	if extra := len(lines) - maxLines; extra > 0 {
		lines = slices.Replace(lines, 0, extra, "...")
	}
	return joinLines(lines)
}

func joinLines(lines []string) string {
	for i, line := range lines {
		if lines[i] = strings.TrimSuffix(line, "\r"); len(lines[i]) > maxLineLength {
			lines[i] = strings.ToValidUTF8(line[:maxLineLength], "") + "..."
		}
	}
	return strings.Join(lines, "\n")
}
