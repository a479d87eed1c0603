package render

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
)

const (
	// maxBytes leaves room under GitHub's limit of 65,536 characters for the notice and for a caller's own lines.
	maxBytes  = 63_000
	cutNotice = "\n> **This report is cut short** to fit in a comment. Run `cfnx diff` to see all of it.\n"
	// maxListed bounds each list above the details, so that there is room for the others.
	maxListed = 40
	// maxNameLength and maxMessageLength bound the user's text outside the details.
	maxNameLength, maxMessageLength = 200, 600
)

// A page is Markdown made of pieces that are each complete, so that it can end after any piece.
//
// The user's text goes only into code, where GitHub does not turn it into a mention, a reference or a link.
type page struct {
	strings.Builder
	// maxRows and maxRowLength bound the details of one item.
	maxRows, maxRowLength int
	full, shortened       bool
}

func markdown(r report) string {
	// If the report is too long, it is better to show a part of many changes than all of a few.
	var p *page
	for _, bounds := range [][2]int{{math.MaxInt, math.MaxInt}, {200, 1000}, {20, 300}} {
		p = &page{maxRows: bounds[0], maxRowLength: bounds[1]}
		p.report(r)
		if !p.full {
			break
		}
	}
	if p.full || p.shortened {
		p.WriteString(cutNotice)
	}
	return p.String()
}

func (p *page) add(pieces ...string) {
	piece := strings.Join(pieces, "")
	p.full = p.full || p.Len()+len(piece) > maxBytes
	if !p.full {
		p.WriteString(piece)
	}
}

func (p *page) report(r report) {
	p.add("### cfnx diff\n\n**", r.summary(), "**\n")
	var newAccepts, failures, gaps, risks, accepted, files, rows []string
	for _, e := range r.NewAccepts {
		newAccepts = append(newAccepts, "- "+describeAccept(e, code)+": "+code(e.Reason)+" ("+code(lineOf(e.Span))+")")
	}
	for _, b := range r.blocks {
		for _, d := range b.errors {
			failures = append(failures, "- "+b.title(code)+": "+code(d.Error()))
		}
		for _, d := range b.refusals {
			risks = append(risks, "- "+b.title(code)+": the update will be refused: "+messageOf(d))
		}
		for _, d := range b.warnings {
			risks = append(risks, "- "+b.title(code)+": the update may be refused: "+messageOf(d))
		}
		for _, d := range b.gaps {
			gaps = append(gaps, "- "+b.title(code)+": "+messageOf(d))
		}
		subject := b.title(code)
		if b.stack.MovedFrom != "" { // a file moves for all of its environments
			subject = code(b.stack.Template)
		}
		line := "- " + subject + ": " + code(b.fileChange())
		if b.fileChange() != "" && !slices.Contains(files[max(0, len(files)-maxListed):], line) {
			files = append(files, line)
		}
	}
	columns := "| Change | What | Type | Source |\n|---|---|---|---|\n"
	withStack := len(r.blocks) > 1
	if withStack {
		columns = "| Change | What | Type | Source | Stack |\n|---|---|---|---|---|\n"
	} else if len(r.items) > 0 {
		p.add("\nIn ", r.blocks[0].title(code), ".\n")
	}
	for _, it := range r.items {
		where, cells := "", []string{it.badge(), it.what(code), code(it.Type), code(lineOf(it.Span))}
		if len(it.When) > 0 {
			cells[1] += " when " + code(it.When.String())
		}
		what := cells[1]
		if withStack {
			where = " in " + it.block.title(code)
			cells = append(cells, it.block.title(code))
		}
		lines := &risks
		if it.Accepted != "" {
			lines, accepted = &accepted, append(accepted, "- "+what+where+": "+code(it.Accepted))
		}
		for _, risk := range it.Risks {
			*lines = append(*lines, "- "+what+where+": "+prose(risk.Message)+".")
		}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
	}
	p.list("\n#### 🔓 Newly accepted\n\n", newAccepts)
	p.list("\n#### ❌ Could not be compared\n\n", failures)
	p.list("\n#### ⚠️ Risks\n\n", risks)
	p.list("\n#### Changes\n\n"+columns, rows)
	p.list("\n#### Accepted\n\n", accepted)
	p.list("\n#### Not compared\n\n", gaps)
	p.list("\n#### Templates\n\n", files)
	if r.hasCutBodies {
		p.add("\n", cutBodiesNotice, "\n")
	}
	for _, it := range r.items {
		if !p.full && !r.Summary {
			p.details(it, withStack)
		}
	}
}

func messageOf(d *diag.Diagnostic) string {
	return strings.TrimSpace(wholeCode(diag.Shorten(describe(d), maxMessageLength, "…")) + " " + code(d.Help()))
}

// prose shows each quoted string of a message as code. Only those may hold the user's text.
func prose(message string) string {
	before, _, hasQuote := strings.Cut(message, `"`)
	if !hasQuote {
		return message
	}
	quoted, err := strconv.QuotedPrefix(message[len(before):])
	if err != nil {
		return before + wholeCode(message[len(before):])
	}
	return before + wholeCode(cmp.Or(quoted[1:len(quoted)-1], quoted)) + prose(message[len(before)+len(quoted):])
}

func (p *page) list(heading string, lines []string) {
	for _, line := range lines[:min(len(lines), maxListed)] {
		p.add(heading, line, "\n")
		heading = ""
	}
	if len(lines) > maxListed {
		p.add(fmt.Sprintf("\n… and %d more.\n", len(lines)-maxListed))
	}
}

func (b *block) title(quote func(string) string) string {
	titles := make([]string, len(b.places))
	for i, p := range b.places {
		if titles[i] = quoteList(p.names, quote); len(p.targets) > 0 {
			titles[i] += " (" + quoteList(p.targets, quote) + ")"
		}
	}
	return firstOf(titles, maxNamed)
}

// maxNamed bounds a list of names within a line.
const maxNamed = 3

func quoteList(names []string, quote func(string) string) string {
	shown := min(len(names), maxNamed)
	return firstOf(append(lists.Map(names[:shown], quote), names[shown:]...), maxNamed)
}

func (it *item) badge() string {
	if it.Accepted != "" {
		return "✅&nbsp;" + it.verb.text + ", accepted"
	}
	return it.verb.dot + "&nbsp;" + it.verb.text
}

func (it *item) what(quote func(string) string) string {
	noun, name := it.subject()
	if name == "" {
		return noun + ": " + quoteList(it.names(), quote)
	}
	return strings.TrimSpace(noun + " " + quote(name))
}

func (p *page) details(it *item, withStack bool) {
	var lines, rows []string
	notes := append([]note{{"at", lineOf(it.Span)}, {"when", it.When.String()}}, it.notes()...)
	if len(it.block.targets) > 1 && it.block.uses == 1 {
		notes = append(notes, note{"in", firstOf(it.block.targets, maxTargets)})
	}
	for _, n := range slices.DeleteFunc(notes, func(n note) bool { return n.text == "" }) {
		for _, line := range wrap(n.text, width) {
			lines = append(lines, fmt.Sprintf("# %-4s %s", n.label, line))
			n.label = ""
		}
	}
	for _, r := range it.rows() {
		line := string(r.mark) + " " + r.text
		if r.mark == '~' { // GitHub gives ~ no colour
			line = "!" + line[1:]
		}
		if remarks := strings.Trim(r.effect+", "+r.location, ", "); remarks != "" {
			line += "  # " + remarks
		}
		rows = append(rows, line)
	}
	summary := it.badge() + " " + it.what(htmlCode)
	if withStack {
		summary += " in " + it.block.title(htmlCode)
	}
	body := strings.Join(append(p.shorten(lines), p.shorten(rows)...), "\n")
	fence := diag.Backticks(body, 3)
	p.add("\n<details><summary>", summary, "</summary>\n\n", fence, "diff\n", body, "\n", fence, "\n\n</details>\n")
}

// shorten makes lines printable, and keeps them within the page's bounds.
func (p *page) shorten(lines []string) (kept []string) {
	for _, line := range lines[:min(len(lines), p.maxRows)] {
		line = printable(line)
		p.shortened = p.shortened || len(line) > p.maxRowLength
		kept = append(kept, diag.Shorten(line, p.maxRowLength, "…"))
	}
	if len(lines) > p.maxRows {
		kept = append(kept, "# … and "+diag.Count(len(lines)-p.maxRows, "more line"))
		p.shortened = true
	}
	return kept
}

func code(text string) string { return wholeCode(diag.Shorten(printable(text), maxNameLength, "…")) }

func wholeCode(text string) string { return diag.CodeSpan(printable(text)) }

// htmlCode is like code, but for HTML, in which GitHub does not read Markdown.
func htmlCode(text string) string {
	escaped := html.EscapeString(diag.Shorten(printable(text), maxNameLength, "…"))
	for _, escape := range [...][2]string{{"@", "&#64;"}, {"`", "&#96;"}, {"[", "&#91;"}} {
		escaped = strings.ReplaceAll(escaped, escape[0], escape[1])
	}
	return "<code>" + escaped + "</code>"
}
