package deploy

import (
	"errors"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
)

// IsTemplateFile is LooksLikeTemplate for a regular file. It reads little of most other files, and keeps none.
// A YAML or JSON file that cfnx may not read counts as a template, so that the command names it.
func IsTemplateFile(files source.FS, name string) bool {
	if !hasDataExtension(name) {
		const headSize = 4096
		if head, err := source.LoadStart(files, name, headSize); err != nil || !startsWithSection(head.Text) {
			return false
		}
	}
	file, err := source.LoadStart(files, name, limit.FileSize+1)
	return errors.Is(err, fs.ErrPermission) || err == nil && LooksLikeTemplate(name, file.Text)
}

// LooksLikeTemplate tells a template by its top-level keys, without parsing it, so a broken one counts too.
// A file whose name does not say YAML or JSON must also start with one of those keys.
func LooksLikeTemplate(name, text string) bool {
	if !strings.Contains(text, "Resources") && !strings.Contains(text, "AWSTemplateFormatVersion") ||
		!hasDataExtension(name) && !startsWithSection(text) {
		return false
	}
	for key := range topLevelKeys(text) {
		if key == "AWSTemplateFormatVersion" || key == "Resources" && strings.Contains(text, "::") {
			// CodeDeploy's appspec file has Resources too.
			return !strings.Contains(text, "version") || !slices.Contains(slices.Collect(topLevelKeys(text)), "version")
		}
	}
	return false
}

func hasDataExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".template"}, strings.ToLower(filepath.Ext(name)))
}

func startsWithSection(text string) bool {
	for key := range topLevelKeys(text) {
		return lang.IsSection(key)
	}
	return false
}

// topLevelKeys yields the strings directly within a JSON document, or else what each line starts with that is
// indented no more than the first.
func topLevelKeys(text string) iter.Seq[string] {
	if syntax.Detect(text) == syntax.JSON {
		return func(yield func(string) bool) { jsonKeys(text, yield) }
	}
	return func(yield func(string) bool) {
		top := len(text)
		for line := range strings.Lines(text) {
			rest := strings.TrimLeft(line, " ")
			if rest == "" || len(line)-len(rest) > top || strings.IndexByte("\t\r\n#%", rest[0]) >= 0 ||
				strings.HasPrefix(line, "---") {
				continue
			}
			top = len(line) - len(rest)
			if key, _, _ := strings.Cut(rest, ":"); rest[0] != '-' && !yield(strings.Trim(key, `"' `)) {
				return
			}
		}
	}
}

func jsonKeys(text string, yield func(string) bool) {
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			start := i + 1
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			isKey := depth == 1 && i < len(text) && strings.HasPrefix(strings.TrimLeft(text[i+1:], " \t\r\n"), ":")
			if isKey && !yield(text[start:i]) {
				return
			}
		}
	}
}
