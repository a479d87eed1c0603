// Package docs gives the command the entries of the manual's pages on diagnostics.
package docs

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed diagnostics/*.md
var pages embed.FS

// Entries returns the Markdown text of each diagnostic's entry, by its code.
func Entries() map[string]string {
	entries := map[string]string{}
	names, _ := fs.Glob(pages, "diagnostics/*.md") // neither this nor reading an embedded file can fail
	for _, name := range names {
		page, _ := pages.ReadFile(name)
		for _, section := range strings.Split(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ")[1:] {
			code, text, _ := strings.Cut(section, "\n")
			if code == strings.ToLower(code) && !strings.Contains(code, " ") {
				entries[code] = strings.TrimSpace(text)
			}
		}
	}
	return entries
}
