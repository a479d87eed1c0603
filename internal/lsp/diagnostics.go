package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cfnx/cfnx/transform"
)

// checkPatience is how long a check may take before its first results are published without the rest.
const checkPatience = 200 * time.Millisecond

// checkForever checks the documents that are out of date, the latest first.
func (s *server) checkForever() {
	for s.ctx.Err() == nil {
		if !s.checkNext() {
			select {
			case <-s.ctx.Done():
			case <-s.wake:
			}
		}
	}
}

// checkNext checks one document, and reports whether there was one. An edit cancels that, and leaves it out of date.
func (s *server) checkNext() (hasChecked bool) {
	s.mutex.Lock()
	d := &document{}
	for _, other := range s.documents {
		if other.staleSince > d.staleSince {
			d = other
		}
	}
	if d.staleSince == 0 {
		s.mutex.Unlock()
		return false
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	a, good, giveBack := s.borrow(d)
	defer giveBack()
	since := d.staleSince
	s.cancelCheck = cancel
	s.mutex.Unlock()

	stopEarly := s.publishEarly(ctx, d, a)
	found, reads := s.findings(ctx, a, good)
	stopEarly()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if ctx.Err() != nil {
		return true
	}
	if d.staleSince == since {
		d.staleSince = 0
	}
	switch {
	case found == nil:
		d.good = nil
	case a.isBroken():
		maps.Copy(reads, d.reads) // it will read them again once it is whole
	default:
		d.keepAsGood(a)
		d.checked = a
		go s.refreshPreviews(d.name)
	}
	for name, other := range s.documents {
		_, wasRead := d.reads[name]
		if _, isRead := reads[name]; other != d && isRead != wasRead && d.reads != nil {
			s.search(other) // it has gained or lost a user
		}
	}
	if d.reads != nil && d.version == d.checkedVersion { // the editor does not know that its values have changed
		s.refreshValues()
	}
	d.reads, d.checkedVersion = reads, d.version
	s.record(d, found)
	return true
}

// publishEarly publishes what the defaults show, unless stop is called soon. What the last whole check has found for
// other inputs stays, so that it does not come and go with each edit.
func (s *server) publishEarly(ctx context.Context, d *document, a *analysis) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	checked, done := d.checked, make(chan struct{})
	timer := time.AfterFunc(checkPatience, func() {
		defer close(done)
		defer s.survive(nil)
		inspection, _ := a.inspect() // the whole check reports the errors
		if inspection == nil {
			return
		}
		first, err := inspection.FirstDiagnostics(ctx)
		found := map[string][]diagnostic{a.name: nil}
		s.locatorOf(a, a.text).addDiagnostics(found, first)
		if checked != nil {
			isOfDefaults := func(d transform.Diagnostic) bool { return d.When == nil }
			others := slices.DeleteFunc(slices.Clone(checked.diagnostics), isOfDefaults)
			s.locatorOf(checked, a.text).addDiagnostics(found, others)
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if err == nil && ctx.Err() == nil {
			s.record(d, found)
		}
	})
	return func() {
		if cancel(); !timer.Stop() {
			<-done
		}
	}
}

// findings returns the diagnostics of each file, and what was read. The first is nil for a file that is left alone.
// A file with a syntax error keeps the diagnostics of its last good version too.
func (s *server) findings(
	ctx context.Context, a, good *analysis,
) (found map[string][]diagnostic, reads map[string]stamp) {
	reads = map[string]stamp{}
	defer s.survive(nil)
	if inspection, err := a.inspect(); inspection == nil && err == nil {
		return nil, reads
	}
	all := map[string][]diagnostic{a.name: nil}
	s.locatorOf(a, a.text).addDiagnostics(all, a.check(ctx))
	if good != a && a.isBroken() {
		s.locatorOf(good, a.text).addDiagnostics(all, good.check(ctx))
	}
	return all, a.stamps()
}

func (l *locator) addDiagnostics(found map[string][]diagnostic, diagnostics []transform.Diagnostic) {
	for _, d := range diagnostics {
		converted, name := l.convert(d), l.fileOf(placeOf(d))
		found[name] = append(found[name], converted)
		// A problem of a snippet or a nested stack also shows where this file brings that in.
		isHere := func(r transform.Range) bool { return l.fileOf(r) == l.name }
		if at := slices.IndexFunc(d.Through, isHere); at >= 0 && name != l.name {
			converted.Related = append([]related{{l.locationOf(placeOf(d)), d.Message}}, converted.Related...)
			converted.Range = l.rangeOf(d.Through[at])
			converted.Message = fmt.Sprintf("%s:%d: %s", name, d.Line, d.Body())
			found[l.name] = append(found[l.name], converted)
		}
	}
}

func placeOf(d transform.Diagnostic) transform.Range {
	return transform.Range{File: d.File, Line: d.Line, Column: d.Column, EndLine: d.EndLine, EndColumn: d.EndColumn}
}

func (l *locator) convert(d transform.Diagnostic) diagnostic {
	severities := []transform.Severity{transform.SeverityError, transform.SeverityWarning, transform.SeverityNote}
	converted := diagnostic{
		Range: l.rangeOf(placeOf(d)), Severity: 1 + slices.Index(severities, d.Severity),
		Code: d.Code, Source: "cfnx", Message: d.Body(),
	}
	if page := l.scratch.explanation(d.Code); page != "" {
		converted.CodeDescription = object{"href": fileURI(page)}
	}
	for _, detail := range d.Details {
		if detail.File != "" {
			converted.Related = append(converted.Related, related{l.locationOf(detail.Range), detail.Text})
		}
	}
	return converted
}

// record replaces what a document's check has found, and publishes the files that either version is about.
func (s *server) record(d *document, found map[string][]diagnostic) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.found)), maps.Keys(found))
	d.found = found
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if other := s.documents[name]; other == nil || other == d || other.found == nil {
			s.publish(name)
		}
	}
}

// publish sends the diagnostics of a file, with the gravest one for each place and message.
// Those of a file that is not open are what the open ones have found in it.
func (s *server) publish(name string) {
	message, all := object{"uri": s.uriOf(name)}, []diagnostic{}
	finders := slices.Sorted(maps.Keys(s.documents))
	if d := s.documents[name]; d != nil && d.found != nil {
		message["version"], finders = d.version, []string{name}
	}
	type identity struct {
		textRange
		message string
	}
	positions := map[identity]int{}
	for _, finder := range finders {
		for _, d := range s.documents[finder].found[name] {
			heading, _, _ := strings.Cut(d.Message, "\n") // the other lines differ from parent to parent
			if at, isSent := positions[identity{d.Range, heading}]; !isSent {
				positions[identity{d.Range, heading}], all = len(all), append(all, d)
			} else if d.Severity < all[at].Severity {
				all[at] = d
			}
		}
	}
	message["diagnostics"] = all
	s.notify("textDocument/publishDiagnostics", message)
}

// refreshValues has the editor ask for the hints and the lenses again.
func (s *server) refreshValues() {
	if s.client.Workspace.InlayHint.RefreshSupport {
		s.ask("workspace/inlayHint/refresh", nil)
	}
	if s.client.Workspace.CodeLens.RefreshSupport {
		s.ask("workspace/codeLens/refresh", nil)
	}
}
