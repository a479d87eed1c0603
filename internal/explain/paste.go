package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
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
	// stack is the name of its stack, if the text says so for sure. Time is its Timestamp, if it has that field.
	stack, time string
	// isQuoted is set for the message of a nested stack within an event of its parent.
	isQuoted bool
	// number is its position among the events. Those of one table have the same table.
	number, table int
}

// A parent is the stack and the resource that deploy a nested stack.
type parent struct{ stack, resource string }

// A Paste is an error as some tool printed it, or the JSON or YAML of an AWS command.
type Paste struct {
	// events has the likeliest cause first.
	events   []event
	document *tree.Node
	// parents has those of the stacks whose ARN is the physical id in an event.
	parents map[string]parent
}

// ReadPaste splits a text into the things that it reports.
func ReadPaste(text string) *Paste {
	if strings.Contains(text, "\x1b") {
		text = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]").ReplaceAllString(text, "")
	}
	p := &Paste{parents: map[string]parent{}}
	documents := firstNonEmpty(pastedJSON(text), pastedYAML(text))
	if len(documents) > 0 {
		p.document = documents[0]
	}
	p.readEvents(documents)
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

// stackOfInputs returns the name of the stack whose inputs the text lists, or "".
func (p *Paste) stackOfInputs() string {
	if p.document.Get("Parameters") == nil {
		return ""
	}
	return stackOf(p.document)
}

// Complete adds the inputs that describe-change-set lists, where the run has none. It ignores those it cannot read.
// If they are those of a nested stack, only the account and the region hold for the stack at the top.
func (p *Paste) Complete(given params.Inputs, areOfNested bool) params.Inputs {
	if p.document.Get("Parameters") == nil {
		return given
	}
	file := source.NewFile(pasteName, syntax.CompactJSON(p.document.With("Changes", nil)))
	listed := paramfile.Read(paramfile.Parse(pasteName, file), paramfile.Options{}, &diag.Collector{})
	if areOfNested {
		listed = params.Inputs{Region: listed.Region, AccountID: listed.AccountID}
	}
	return project.Override(listed, given)
}

// pastedJSON returns the JSON documents that a text is, each perhaps after the command that printed it.
func pastedJSON(text string) (documents []*tree.Node) {
	text = "\n" + strings.TrimSpace(text)
	parse := func(text, brackets string) bool {
		start, end := strings.Index(text, "\n"+brackets[:1]), strings.LastIndex(text, brackets[1:])
		if start < 0 || start > end {
			return false
		}
		document, err := syntax.ParseJSON(text[start:end+1], tree.Origin{})
		if err == nil {
			documents = append(documents, document)
		}
		return err == nil
	}
	if parse(text, "{}") || parse(text, "[]") {
		return documents
	}
	for _, brackets := range []string{"{}", "[]"} {
		for _, piece := range strings.Split(text, "\n"+brackets[:1])[1:] {
			if !parse("\n"+brackets[:1]+piece, brackets) {
				documents = nil // a log that has some JSON in it
				break
			}
		}
		if len(documents) > 1 {
			return documents
		}
	}
	return nil
}

// outputKeys lists a top-level key of the output of describe-events, describe-stack-events and describe-change-set.
var outputKeys = []string{"OperationEvents", "StackEvents", "ChangeSetId"}

// pastedYAML returns what those commands printed under --output yaml. Each list of events starts another document.
func pastedYAML(text string) (documents []*tree.Node) {
	if !slices.ContainsFunc(outputKeys, func(key string) bool { return strings.Contains("\n"+text, "\n"+key+":") }) {
		return nil
	}
	const mark = "\n---\n"
	marker := strings.NewReplacer("\nOperationEvents:", mark+"OperationEvents:", "\nStackEvents:", mark+"StackEvents:")
	for piece := range strings.SplitSeq(marker.Replace(text), mark) {
		document := syntax.Read(source.NewFile(pasteName, piece), syntax.Snippet, &diag.Collector{})
		trial := Paste{parents: map[string]parent{}}
		if trial.readEvents([]*tree.Node{document}); trial.events != nil { // a log's lines may happen to read as YAML
			documents = append(documents, document)
		}
	}
	return documents
}

func stackOf(n *tree.Node) string {
	return cmp.Or(n.Get("StackName").Text(), stackName(n.Get("StackId").Text()))
}

// readEvents reads the output of describe-events, describe-stack-events, describe-change-set and similar commands.
func (p *Paste) readEvents(documents []*tree.Node) {
	// A stack's history is newest first. Starts has the time of its last operation, after which come older events.
	starts, hasEvents, hasFailed := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, document := range documents {
		first := len(p.events)
		tree.Root(document).Walk(func(c tree.Cursor) bool {
			e := p.eventAt(c.Node)
			if _, ended := starts[e.stack]; ended && c.Node.Kind() == tree.Map && len(c.Path) > 0 ||
				c.Key.Text() == "Changes" {
				return false
			}
			// A parent that rolls back deletes its nested stack, which looks like another operation.
			isDeletion := c.Node.Get("ResourceStatus").Text() == "DELETE_IN_PROGRESS" && !hasFailed[e.stack]
			if hasEvents[e.stack] && c.Node.Get("ResourceStatusReason").Text() == "User Initiated" && !isDeletion {
				starts[e.stack] = e.time
			}
			isWarning := cmp.Or(c.Node.Get("HookFailureMode"), c.Node.Get("ValidationFailureMode")).Text() == "WARN" &&
				!strings.Contains(c.Node.Get("ResourceStatus").Text(), "FAILED")
			if e.text != "" && !isWarning && c.Node.Get("ValidationStatus").Text() != "SKIPPED" {
				p.events = append(p.events, e)
				hasEvents[e.stack], hasFailed[e.stack] = true, hasFailed[e.stack] || e.failed
			}
			return true
		})
		if document.Get("StackEvents") != nil {
			slices.Reverse(p.events[first:])
		}
	}
	if !slices.ContainsFunc(p.events, func(e event) bool { return e.time == "" }) {
		// The last operation of a nested stack may be older than that of its parent.
		p.events = slices.DeleteFunc(p.events, func(e event) bool {
			start, known := starts[p.parentOf(e.stack).stack]
			return known && e.time < start
		})
		slices.SortStableFunc(p.events, func(a, b event) int { return strings.Compare(a.time, b.time) })
	}
}

// eventAt returns the event that a node is. It has no text if the node is none. It also learns of a nested stack.
func (p *Paste) eventAt(n *tree.Node) event {
	textKeys := []string{"ValidationName", "Message", "Code"}
	field := func(name string) string { return n.Get(name).Text() }
	e := event{resource: field("LogicalResourceId"), pointer: field("ValidationPath"), time: field("Timestamp")}
	status := field("ValidationStatus") + field("ResourceStatus") + field("HookStatus") + field("Status")
	e.stack, e.failed = stackOf(n), strings.Contains(status, "FAILED")
	for _, member := range n.Members() {
		if strings.HasSuffix(member.Name(), "StatusReason") || slices.Contains(textKeys, member.Name()) {
			e.text += member.Value.Text() + " "
		}
	}
	switch id := field("PhysicalResourceId"); {
	case e.resource == e.stack || id != "" && id == field("StackId"):
		e.resource = "" // the stack itself
	case strings.Contains(id, ":cloudformation:") && strings.Contains(id, ":stack/") && stackName(id) != e.resource:
		p.parents[stackName(id)] = parent{e.stack, e.resource}
	}
	return e
}

var (
	statusWord = lazyRegexp(`\b[A-Z_]+_(FAILED|IN_PROGRESS|COMPLETE)`)
	// logPrefix is what a CI log or a quotation puts before each line.
	logPrefix = lazyRegexp(`^(> ?)*(\d{4}-\d\d-\d\dT[\d:.]+Z )?`)
	// timeLine starts an event that is copied from the console, with each field on a line of its own.
	timeLine = lazyRegexp(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC[-+\d]*\s*$`)
	cell     = lazyRegexp(`[^ |│┃]+( [^ |│┃]+)*`)
)

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// eventsInText makes an event of each line with a resource's status, together with the lines that
// continue it, and of each run of other lines.
func eventsInText(text string) (events []event) {
	var lines []string
	isRow, table := false, 0
	flush := func() {
		switch text := strings.Join(lines, "\n"); {
		case isRow && strings.Contains(lines[0], "HOOK_") && hasWord(text, "WARN"):
		case isRow:
			failed := strings.Contains(lines[0], "_FAILED")
			events = append(events, event{text: joinRow(lines), failed: failed, table: table})
		case len(lines) > 0:
			failed := timeLine().MatchString(lines[0]) && strings.Contains(text, "_FAILED\n")
			events = append(events, event{text: text, failed: failed, table: table})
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
		case strings.HasPrefix(line, "20") && timeLine().MatchString(line):
			flush()
		case isRow && strings.Trim(strings.TrimFunc(line, isFiller), "-+=") == "":
			if flush(); strings.TrimSpace(line) == "" {
				table++
			}
			continue
		case !isRow && strings.Contains(line, "Status") && strings.Contains(line, "Logical"): // a table's heading
			table++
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
	return strings.Join(lists.Map(cells, func(pieces []string) string {
		if word := strings.Join(pieces, ""); !strings.Contains(word, " ") {
			return word
		}
		return strings.Join(pieces, "\n")
	}), " ")
}
