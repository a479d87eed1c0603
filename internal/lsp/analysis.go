package lsp

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/cfnx/cfnx/transform"
)

// An analysis is what is known about one version of a document and of the files around it.
type analysis struct {
	name     string
	text     *text
	started  time.Time
	snapshot *transform.Snapshot
	// inspect returns nil for a file that has nothing to do with CloudFormation.
	inspect  func() (*transform.Inspection, error)
	isBroken func() bool

	mutex       sync.Mutex
	diagnostics []transform.Diagnostic
	isChecked   bool
}

// open returns a snapshot of the disk with the editor's buffers.
func (s *server) open() (*transform.Snapshot, error) {
	sources := s.Sources
	sources.Disk, sources.Memory = true, map[string][]byte{}
	for name, d := range s.documents {
		sources.Memory[name] = []byte(d.text.content)
	}
	return transform.Open(sources, s.Options)
}

// analysisOf returns that of the present texts. It does no work before it is asked something.
func (s *server) analysisOf(d *document) *analysis {
	if d.analysis != nil {
		return d.analysis
	}
	snapshot, err := s.open()
	a, users := &analysis{name: d.name, text: d.text, started: time.Now(), snapshot: snapshot}, d.users
	a.inspect = sync.OnceValues(func() (*transform.Inspection, error) {
		if err != nil {
			return nil, err
		}
		return snapshot.Inspect(a.name, users)
	})
	a.isBroken = sync.OnceValue(func() bool {
		inspection, _ := a.inspect()
		return inspection != nil && inspection.IsBroken()
	})
	d.analysis = a
	return a
}

// keepAsGood records an analysis that has no syntax error, unless a later one is recorded already.
func (d *document) keepAsGood(a *analysis) {
	if d.good == nil || !a.started.Before(d.good.started) {
		d.good = a
	}
}

// borrow returns the present analysis of a document and the last good one, which is the same if there is none.
// Their macro handlers last until giveBack is called. The caller holds the mutex, and giveBack takes it.
func (s *server) borrow(d *document) (present, good *analysis, giveBack func()) {
	present = s.analysisOf(d)
	good = cmp.Or(d.good, present)
	s.borrowers[present]++
	s.borrowers[good]++
	return present, good, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.borrowers[present]--
		s.borrowers[good]--
		s.closeUnused()
	}
}

// closeUnused ends the macro handlers of each analysis that can get no more questions.
func (s *server) closeUnused() {
	for a, borrowers := range s.borrowers {
		if d := s.documents[a.name]; borrowers == 0 && (d == nil || a != d.analysis && a != d.good) {
			a.close()
			delete(s.borrowers, a)
		}
	}
}

func (a *analysis) close() {
	if a.snapshot != nil {
		_ = a.snapshot.Close() // however its macros end
	}
}

// check returns the diagnostics of an analysis. It works them out only once, unless the context ends first.
func (a *analysis) check(ctx context.Context) []transform.Diagnostic {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isChecked {
		return a.diagnostics
	}
	inspection, err := a.inspect()
	if inspection != nil {
		a.diagnostics, err = inspection.Diagnostics(ctx)
	}
	if a.isChecked = ctx.Err() == nil; err != nil {
		failure, isKnown := transform.DiagnosticOf(err)
		if !isKnown {
			failure = transform.Diagnostic{Severity: transform.SeverityError, Code: "usage", Message: err.Error()}
		}
		a.diagnostics = []transform.Diagnostic{failure}
	}
	return a.diagnostics
}
