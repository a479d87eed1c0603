package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/docs"
	"github.com/cfnx/cfnx/internal/diag"
)

// Code returns the manual's entry for a code, laid out for a terminal. If there is none,
// it returns "" and the codes that may have been meant.
func Code(code string, palette diag.Palette) (text string, meant []string) {
	code = strings.ToLower(strings.Trim(code, "[] ")) // as it is copied from a message
	entries := docs.Entries()
	if entry, ok := entries[code]; ok {
		return palette.Paint(diag.Bold, code) + "\n\n" + layOut(entry, palette), nil
	}
	codes := slices.Sorted(maps.Keys(entries))
	if closest := diag.Closest(code, slices.Values(codes)); closest != "" {
		return "", []string{closest}
	}
	return "", slices.DeleteFunc(codes, func(other string) bool { return !strings.Contains(other, code) })
}

// layOut turns an entry's Markdown into plain text: examples are indented, and prose is wrapped again.
func layOut(entry string, palette diag.Palette) string {
	var text strings.Builder
	var paragraph []string
	flush := func() {
		if len(paragraph) > 0 {
			text.WriteString(wrap(withoutMarkup(strings.Join(paragraph, " ")), palette))
		}
		paragraph = nil
	}
	inExample := false
	for line := range strings.SplitSeq(entry, "\n") {
		switch info, isFence := strings.CutPrefix(line, "```"); {
		case isFence:
			flush()
			if _, file, named := strings.Cut(info, " "); named {
				text.WriteString("    " + palette.Paint(diag.Dim, "# "+file) + "\n")
			}
			inExample = !inExample
		case inExample && strings.HasPrefix(line, "$ "):
			text.WriteString("    " + palette.Paint(diag.Bold, line) + "\n")
		case inExample && line != "":
			text.WriteString("    " + line + "\n")
		case line == "" || line[0] == '|':
			flush()
			text.WriteString(line + "\n")
		case strings.HasPrefix(line, "- "):
			flush()
			fallthrough
		default:
			paragraph = append(paragraph, line)
		}
	}
	flush()
	return text.String()
}

// withoutMarkup writes each link as its text and its target.
func withoutMarkup(prose string) string {
	for {
		before, after, isLink := strings.Cut(prose, "](")
		open := strings.LastIndex(before, "[")
		if !isLink || open < 0 {
			return strings.ReplaceAll(prose, "**", "")
		}
		if page, ok := strings.CutPrefix(after, "../"); ok {
			after = "docs/" + page
		}
		prose = before[:open] + before[open+1:] + " (" + after
	}
}

// wrap breaks a paragraph into lines. With a palette, colour replaces the backquotes.
func wrap(paragraph string, palette diag.Palette) string {
	const width = 80
	indent := ""
	if strings.HasPrefix(paragraph, "- ") {
		indent = "  "
	}
	var lines strings.Builder
	column := 0
	for word := range strings.FieldsSeq(paragraph) {
		switch {
		case column > 0 && column+1+len(word) > width:
			lines.WriteString("\n" + indent)
			column = len(indent)
		case column > 0:
			lines.WriteByte(' ')
			column++
		}
		lines.WriteString(word)
		column += len(word)
	}
	if !palette {
		return lines.String() + "\n"
	}
	pieces := strings.Split(lines.String(), "`")
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = palette.Paint(diag.Cyan, pieces[i])
	}
	return strings.Join(pieces, "") + "\n"
}
