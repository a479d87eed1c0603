package explain

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
)

// KnownMessages returns the text of each message in the table.
func KnownMessages() (texts []string) {
	for _, topic := range topics() {
		for _, m := range topic.messages {
			texts = append(texts, m.pattern())
		}
	}
	return texts
}

// MessagesIn returns the text, as the table has it, of each message that is found.
func MessagesIn(text string) (texts []string) {
	for _, m := range newMatcher(func(string) bool { return false }).find(text) {
		texts = append(texts, m.pattern())
	}
	return texts
}

// TroubleshootingTables returns the table as the manual shows it. link gives the address of a code's entry.
func TroubleshootingTables(link func(code string) string) string {
	literal := regexp.MustCompile(`<\w+>|[$&]?\{.*?\}+|--[a-z0-9-]+|!\w+|(Fn|AWS)::[\w:-]*\w|\w+://\S*\w|cfnx (expand|explain|validate)|\?\?\?`)
	prose := func(text string) string {
		return strings.ReplaceAll(literal.ReplaceAllString(text, "`$0`"), "` `", " ")
	}
	var page strings.Builder
	for _, topic := range topics() {
		fmt.Fprintf(&page, "\n## %s\n\n", topic.title)
		if topic.introduction != "" {
			page.WriteString(topic.introduction + "\n\n")
		}
		page.WriteString("| Message | Cause | Fix | cfnx reports |\n|---|---|---|---|\n")
		for _, m := range topic.messages {
			var codes []string
			for _, code := range m.text.Codes() {
				codes = append(codes, string(code))
			}
			switch {
			case m.traits&outside != 0:
				codes = append(codes, string(diag.NotTheTemplate))
			case len(codes) == 0 && m.suspects == nil:
				codes = append(codes, string(diag.CauseNotFound))
			case len(codes) == 0:
				codes = append(codes, string(diag.PossibleCause))
			}
			for i, code := range codes {
				codes[i] = fmt.Sprintf("[%s](%s)", code, link(code))
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", m.pattern(), prose(m.cause), prose(m.fix), strings.Join(codes, ", "))
		}
	}
	return page.String()
}
