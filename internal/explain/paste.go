package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// maxText is how much of an unstructured text is searched, half at each end.
	maxText = 1 << 20
	// pasteName is the file name of the pasted text.
	pasteName = "<error>"
)

// An event is one thing that a pasted text reports: a finding, a stack event, or unstructured text.
type event struct {
	text string
	// resource and pointer are its logical id and ValidationPath, if the text has them as separate fields.
	resource, pointer string
	// failed is set if the text says that this is a failure, whether or not its words are known.
	failed bool
}

// A Paste is an error as some tool printed it, or the JSON or YAML of an AWS command.
type Paste struct {
	// events has the likeliest cause first.
	events   []event
	document *tree.Node
}

// ReadPaste splits a text into the things that it reports.
func ReadPaste(text string) *Paste {
	if strings.Contains(text, "\x1b") {
		text = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]").ReplaceAllString(text, "")
	}
	p := &Paste{document: cmp.Or(pastedJSON(text), pastedYAML(text))}
	p.events = eventsIn(p.document)
	hasKey := func(key string) bool { return p.document.Get(key) != nil }
	if p.events != nil || slices.ContainsFunc(outputKeys, hasKey) {
		return p
	}
	if len(text) > maxText {
		text = text[:maxText/2] + "\n" + text[len(text)-maxText/2:]
	}
	decoder := strings.NewReplacer("\r\n", "\n", "\r", "\n", `\n`, "\n", `\t`, " ", `\"`, `"`, `\'`, "'", `\u0027`, "'")
	p.events = eventsInText(decoder.Replace(text))
	return p
}

// Complete adds the inputs that describe-change-set lists, where the run has none. It ignores those it cannot read.
func (p *Paste) Complete(given params.Inputs) params.Inputs {
	if p.document.Get("Parameters") == nil {
		return given
	}
	file := source.NewFile(pasteName, syntax.CompactJSON(p.document.With("Changes", nil)))
	listed := paramfile.Read(paramfile.Parse(pasteName, file), paramfile.Options{}, &diag.Collector{})
	return project.Override(listed, given)
}

// pastedJSON returns the JSON that a text is, perhaps after the command that printed it, or nil.
func pastedJSON(text string) *tree.Node {
	text = "\n" + strings.TrimSpace(text)
	for _, brackets := range []string{"{}", "[]"} {
		start, end := strings.Index(text, "\n"+brackets[:1]), strings.LastIndex(text, brackets[1:])
		if 0 <= start && start < end {
			if document, err := syntax.ParseJSON(text[start:end+1], tree.Origin{}); err == nil {
				return document
			}
		}
	}
	return nil
}

// outputKeys lists a top-level key of the output of describe-events, describe-stack-events and describe-change-set.
var outputKeys = []string{"OperationEvents", "StackEvents", "ChangeSetId"}

// pastedYAML returns what one of those commands printed under --output yaml, or nil.
func pastedYAML(text string) *tree.Node {
	if !slices.ContainsFunc(outputKeys, func(key string) bool { return strings.Contains("\n"+text, "\n"+key+":") }) {
		return nil
	}
	document := syntax.Read(source.NewFile(pasteName, text), syntax.Snippet, &diag.Collector{})
	if eventsIn(document) == nil { // a log's lines may happen to read as YAML
		return nil
	}
	return document
}

// eventsIn reads the output of describe-events, describe-stack-events, describe-change-set and similar commands.
func eventsIn(document *tree.Node) (events []event) {
	textKeys := []string{"ValidationName", "Message", "Code"}
	ended := false
	tree.Root(document).Walk(func(c tree.Cursor) bool {
		if ended || c.Key.Text() == "Changes" {
			return false
		}
		field := func(name string) string { return c.Node.Get(name).Text() }
		status := field("ValidationStatus") + field("ResourceStatus") + field("HookStatus") + field("Status")
		e := event{resource: field("LogicalResourceId"), pointer: field("ValidationPath")}
		e.failed = strings.Contains(status, "FAILED")
		for _, member := range c.Node.Members() {
			if strings.HasSuffix(member.Name(), "StatusReason") || slices.Contains(textKeys, member.Name()) {
				e.text += member.Value.Text() + " "
			}
		}
		if id := field("PhysicalResourceId"); e.resource == field("StackName") || id != "" && id == field("StackId") {
			e.resource = "" // the stack itself
		}
		// A stack's history is newest first. The events after the start of the last operation are older ones.
		ended = len(events) > 0 && field("ResourceStatusReason") == "User Initiated"
		if e.text != "" && field("ValidationStatus") != "SKIPPED" {
			events = append(events, e)
		}
		return true
	})
	if document.Get("StackEvents") != nil {
		slices.Reverse(events)
	}
	return events
}

var (
	statusWord = lazyRegexp(`\b[A-Z_]+_(FAILED|IN_PROGRESS|COMPLETE)`)
	// logPrefix is what a CI log or a quotation puts before each line.
	logPrefix = lazyRegexp(`^(> ?)*(\d{4}-\d\d-\d\dT[\d:.]+Z )?`)
	cell      = lazyRegexp(`[^ |│┃]+( [^ |│┃]+)*`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// eventsInText makes an event of each line with a resource's status, together with the lines that
// continue it, and of each run of other lines.
func eventsInText(text string) (events []event) {
	var lines []string
	isRow := false
	flush := func() {
		switch {
		case isRow:
			events = append(events, event{text: joinRow(lines), failed: strings.Contains(lines[0], "_FAILED")})
		case len(lines) > 0:
			events = append(events, event{text: strings.Join(lines, "\n")})
		}
		lines, isRow = nil, false
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ">") || strings.HasPrefix(line, "20") {
			line = line[len(logPrefix().FindString(line)):]
		}
		switch {
		case startsRow(line):
			flush()
			isRow = true
		case isRow && strings.Trim(strings.TrimFunc(line, isFiller), "-+=") == "":
			flush()
			continue
		}
		lines = append(lines, line)
		// The CDK lists early validation's findings one to a line, each with its path.
		_, rest, _ := strings.Cut(line, "(at /Resources/")
		if path, _, found := strings.Cut(rest, ")"); found && !isRow {
			events = append(events, event{text: strings.Join(lines, "\n"), pointer: "/Resources/" + path, failed: true})
			lines = nil
		}
	}
	flush()
	return events
}

// startsRow reports whether a line is a resource's event, rather than a sentence that mentions a status.
func startsRow(line string) bool {
	hasType := strings.Contains(line, "::") && !strings.Contains(line, "failed with")
	return strings.Contains(line, "_") && statusWord().MatchString(line) &&
		(hasType || strings.Contains(line, "\t") || len(cell().FindAllStringIndex(line, 3)) == 3)
}

// joinRow puts the cells of a table's row, each of which may be wrapped, one after another.
func joinRow(lines []string) string {
	const minColumns, maxWidth = 3, 2000
	columns := cell().FindAllStringIndex(lines[0], maxWidth)
	if len(lines) == 1 || len(columns) < minColumns || len(lines[0]) > maxWidth {
		return strings.Join(lines, "\n")
	}
	cells := make([][]string, len(columns))
	for _, line := range lines {
		for _, at := range cell().FindAllStringIndex(line, maxWidth) {
			column := slices.IndexFunc(columns, func(start []int) bool { return start[0] == at[0] })
			if column < 0 || column < len(columns)-1 && at[1] > columns[column+1][0] {
				column = len(columns) - 1 // the terminal wrapped this line, not the table
			}
			cells[column] = append(cells[column], line[at[0]:at[1]])
		}
	}
	joined := make([]string, len(cells))
	for i, pieces := range cells {
		joined[i] = strings.Join(pieces, "\n")
		if !strings.Contains(joined[i], " ") {
			joined[i] = strings.Join(pieces, "")
		}
	}
	return strings.Join(joined, " ")
}
