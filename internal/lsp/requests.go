package lsp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cfnx/cfnx/transform"
)

// A request is a question about one document. It is answered from the last version that has no syntax error.
type request struct {
	*transform.Inspection
	*locator
	*parameters
	ctx         context.Context
	environment string
}

var documentRequests = map[string]func(*request) any{
	"textDocument/hover":          (*request).hover,
	"textDocument/inlayHint":      (*request).inlayHints,
	"textDocument/codeLens":       (*request).codeLenses,
	"textDocument/codeAction":     (*request).codeActions,
	"textDocument/definition":     (*request).definitions,
	"textDocument/references":     (*request).references,
	"textDocument/documentSymbol": (*request).symbols,
	"textDocument/completion":     (*request).completions,
	"cfnx/expansion":              func(r *request) any { return r.Expansion(r.ctx, r.environment, r.Loop) },
}

// A job is the slow part of a request.
type job func(context.Context) (any, error)

// prepare returns the job of a request, or nil if there is no such method. The caller holds the mutex.
func (s *server) prepare(method string, p *parameters) job {
	if method == "workspace/executeCommand" {
		return s.prepareCommand(p)
	}
	answer := documentRequests[method]
	if answer == nil {
		return nil
	}
	withRequest := s.requestFor(nameOf(p.TextDocument.URI), p)
	return func(ctx context.Context) (result any, _ error) {
		withRequest(ctx, func(r *request) { result = answer(r) })
		return result, nil
	}
}

// requestFor notes the text that a request is about, and returns the function that does the slow part. That calls
// answer, unless nothing is known about the document. The caller holds the mutex, and the function takes it.
func (s *server) requestFor(name string, p *parameters) func(ctx context.Context, answer func(*request)) {
	d := s.documents[name]
	if d == nil {
		return func(context.Context, func(*request)) {}
	}
	now, searched := d.text, d.searched
	return func(ctx context.Context, answer func(*request)) {
		if searched != nil {
			select {
			case <-searched:
			case <-ctx.Done():
			}
		}
		s.mutex.Lock()
		a, good, giveBack := s.borrow(d)
		environment := s.environment
		s.mutex.Unlock()
		defer giveBack()
		if a.isBroken() {
			a = good
		}
		inspection, _ := a.inspect() // an error is among the diagnostics
		if inspection == nil {
			return
		}
		if !a.isBroken() { // the next edit may cancel the check that would record it
			s.mutex.Lock()
			d.keepAsGood(a)
			s.mutex.Unlock()
		}
		answer(&request{inspection, s.locatorOf(a, now), p, ctx, environment})
	}
}

// each is a map over a slice whose result is never nil, so that it is a list in JSON.
func each[T, R any](items []T, convert func(T) R) []R {
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (r *request) hover() any {
	h := r.Hover(r.ctx, r.placeOf(r.Position), r.environment)
	if h == nil {
		return nil
	}
	return object{"range": r.rangeOf(h.Range), "contents": object{"kind": "markdown", "value": h.Markdown()}}
}

func (r *request) inlayHints() any {
	hints := []object{}
	for _, value := range r.Values(r.ctx, r.environment) {
		if at := r.rangeOf(value.Range); at.Start != at.End && (r.Range == nil || r.Range.touches(at)) {
			hints = append(hints, object{"position": at.End, "label": "= " + value.Text, "paddingLeft": true})
		}
	}
	return hints
}

func (r *request) codeLenses() any {
	return each(r.Loops(r.ctx, r.environment), func(loop transform.Label) object {
		start := r.rangeOf(loop.Range).Start
		show := command{loop.Text, showExpansion, []any{r.TextDocument.URI, loop.Detail}}
		return object{"range": textRange{start, start}, "command": show}
	})
}

func (r *request) definitions() any {
	return each(r.Definitions(r.ctx, r.placeOf(r.Position)), r.locationOf)
}

func (r *request) references() any {
	uses, definitions := r.References(r.ctx, r.placeOf(r.Position))
	if r.Context.IncludeDeclaration {
		uses = append(definitions, uses...)
	}
	return each(uses, r.locationOf)
}

// kindsOf returns the protocol's numbers for a kind of label, as a symbol and as a completion.
func kindsOf(label transform.Label) (symbol, completion int) {
	switch label.Kind {
	case "section":
		return 2, 9 // a module
	case "Resources", "type":
		return 5, 7 // a class
	case "Parameters", "loop":
		return 13, 6 // a variable
	case "Conditions", "Mappings", "value":
		return 14, 21 // a constant
	}
	return 7, 10 // a property
}

func (r *request) symbols() any { return each(r.Outline(r.ctx, r.environment), r.symbol) }

func (r *request) symbol(label transform.Label) object {
	kind, _ := kindsOf(label)
	at := r.rangeOf(label.Range)
	return object{
		"name": cmp.Or(strings.TrimSpace(label.Text), `""`), "detail": label.Detail, "kind": kind,
		"range": at, "selectionRange": textRange{at.Start, at.Start}, "children": each(label.Inner, r.symbol),
	}
}

func (r *request) completions() any {
	offset := r.now.offsetOf(r.Position, r.encoding)
	content := strings.TrimPrefix(r.now.content, byteOrderMark)
	labels, typed := r.Complete(r.ctx, content, offset-(len(r.now.content)-len(content)), r.environment)
	start, end := max(0, offset-typed), offset+len(restOfName(r.now.content[offset:], labels))
	replaced := textRange{r.now.positionOf(start, r.encoding), r.now.positionOf(end, r.encoding)}
	return each(labels, func(label transform.Label) object {
		_, kind := kindsOf(label)
		edit := textEdit{replaced, label.Text}
		return object{"label": label.Text, "kind": kind, "detail": label.Detail, "textEdit": edit}
	})
}

// restOfName returns the end of a name, from the text after the cursor. The offers show what punctuation a name
// can have in that place: a dot is a part of an attribute, but ends the id of a resource.
func restOfName(after string, offers []transform.Label) string {
	isBeyond := func(r rune) bool {
		isInOffer := func(offer transform.Label) bool { return strings.ContainsRune(offer.Text, r) }
		return isPunctuation(r) && (!strings.ContainsRune("-_.:/", r) || !slices.ContainsFunc(offers, isInOffer))
	}
	if end := strings.IndexFunc(after, isBeyond); end >= 0 {
		after = after[:end]
	}
	return strings.TrimRightFunc(after, isPunctuation)
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// The kinds of code action.
const quickFix, sourceAction = "quickfix", "source"

func (r *request) codeActions() any {
	actions, uri := []object{}, r.TextDocument.URI
	isAsked := func(kind string, at textRange) bool {
		return (r.Context.Only == nil || slices.Contains(r.Context.Only, kind)) &&
			(r.Range == nil || r.Range.touches(at))
	}
	if r.analysis.text == r.now { // an edit for another version could damage the text
		for _, d := range r.analysis.check(r.ctx) {
			if r.fileOf(placeOf(d)) != r.name || !isAsked(quickFix, wholeLines(r.rangeOf(placeOf(d)))) {
				continue
			}
			if fix, isKnown := d.Fix(); isKnown {
				edit := object{"changes": object{uri: []textEdit{{r.rangeOf(fix.Range), fix.Text}}}}
				actions = append(actions, object{
					"title": fix.Detail, "kind": quickFix, "isPreferred": true,
					"diagnostics": []diagnostic{r.convert(d)}, "edit": edit,
				})
			}
		}
	}
	offer := func(at textRange, c command) {
		if isAsked(sourceAction, at) {
			actions = append(actions, object{"title": c.Title, "kind": sourceAction, "command": c})
		}
	}
	for _, loop := range r.Loops(r.ctx, r.environment) {
		title := fmt.Sprintf("Show what %s makes", loop.Detail)
		offer(wholeLines(r.rangeOf(loop.Range)), command{title, showExpansion, []any{uri, loop.Detail}})
	}
	everywhere := textRange{End: position{Line: len(r.now.starts)}}
	offer(everywhere, command{"Show the expansion", showExpansion, []any{uri}})
	if len(r.Environments()) > 1 {
		offer(everywhere, command{"Choose the environment", chooseEnvironment, []any{uri}})
	}
	return actions
}

// wholeLines lets a cursor anywhere on a line get its actions.
func wholeLines(r textRange) textRange {
	return textRange{position{Line: r.Start.Line}, position{r.End.Line, math.MaxInt32}}
}
