package lsp

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cfnx/cfnx/transform"
)

// searchPatience is how long the first diagnostics of a file wait for the search for the templates that use it.
const searchPatience = 10 * time.Millisecond

// A document is a file that the editor has open. The server's mutex guards it.
type document struct {
	uri, name string
	version   int
	text      *text

	// users are the templates that read it. searched is closed once they are known, and then may be replaced.
	users          []string
	searched       chan struct{}
	isSearchQueued bool

	// analysis is that of the present texts, or nil if nobody has asked for it. good is the last with no syntax error.
	analysis, good *analysis
	// checkedGood is the last good one whose check has finished. An edit ends the handlers that a later check needs.
	checkedGood *analysis
	// staleSince is the time on the server's clock at which its diagnostics went out of date, or 0.
	staleSince int
	// reads has the files that the last check has read, and found has the diagnostics of each file.
	reads map[string]stamp
	found map[string][]diagnostic
	// checkedVersion is the version that the last check was about.
	checkedVersion int
}

// An analysis is what is known about one version of a document and of the files around it.
type analysis struct {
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

// pathOf returns the path of a file's URI.
func pathOf(uri string) (path string, isFile bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return "", false
	}
	path = filepath.FromSlash(parsed.Path)
	if drive := filepath.VolumeName(strings.TrimPrefix(path, `\`)); drive != "" {
		path = strings.ToUpper(drive) + strings.TrimPrefix(path, `\`)[len(drive):]
	}
	return path, true
}

// shortName returns the one name of a file: from the working folder if it is under that, and otherwise absolute.
func shortName(path string) string {
	here, _ := os.Getwd()
	if !filepath.IsAbs(path) {
		path = filepath.Join(here, path)
	}
	if inside, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return filepath.Clean(path)
}

// nameOf returns the name of a document. One that is not a file, such as a new buffer, gets a name that no file has.
func nameOf(uri string) string {
	if path, isFile := pathOf(uri); isFile {
		return shortName(path)
	}
	return "<" + url.PathEscape(uri) + ">"
}

func fileURI(name string) string {
	path, _ := filepath.Abs(name)
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// uriOf spells the URI of an open document as the editor does.
func (s *server) uriOf(name string) string {
	if d := s.documents[name]; d != nil {
		return d.uri
	}
	return fileURI(name)
}

func (s *server) didOpen(p *parameters) {
	name := nameOf(p.TextDocument.URI)
	if s.scratch.has(name) {
		s.setPreviewOpen(name, p.TextDocument.URI)
		return
	}
	s.didClose(p)
	opened := p.TextDocument
	d := &document{uri: opened.URI, name: name, version: opened.Version, text: newText(opened.Text)}
	d.searched, s.documents[name] = make(chan struct{}), d
	s.changed(name)
	d.staleSince = 0
	s.search(d)
	go func(searched chan struct{}) {
		select {
		case <-searched:
		case <-time.After(searchPatience):
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.makeStale(d)
	}(d.searched)
}

func (s *server) didChange(p *parameters) {
	d := s.documents[nameOf(p.TextDocument.URI)]
	if d == nil {
		return
	}
	for _, change := range p.ContentChanges {
		if old := d.text; change.Range != nil {
			start, end := old.offsetOf(change.Range.Start, s.encoding), old.offsetOf(change.Range.End, s.encoding)
			change.Text = old.content[:start] + change.Text + old.content[max(start, end):]
		}
		d.text = newText(change.Text)
	}
	d.version = p.TextDocument.Version
	s.changed(d.name)
}

func (s *server) didClose(p *parameters) {
	name := nameOf(p.TextDocument.URI)
	s.setPreviewOpen(name, "")
	if d := s.documents[name]; d != nil {
		d.dropAnalysis()
		s.record(d, nil)
		delete(s.documents, name)
		s.changed(name) // the file on disk counts again
	}
}

// changed ends the work on the old version of a file, and has the documents that depend on it checked again.
func (s *server) changed(name string) {
	s.cancelCheck()
	for _, d := range s.documents {
		if _, isRead := d.reads[name]; isRead && d.name != name {
			s.makeStale(d)
		}
		d.dropAnalysis()
	}
	if d := s.documents[name]; d != nil { // last, so that it is checked first
		s.makeStale(d)
	}
}

func (s *server) makeStale(d *document) {
	s.clock++
	d.staleSince = s.clock
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// keepAsGood records an analysis that has no syntax error, unless a later one is recorded already.
func (d *document) keepAsGood(a *analysis) {
	if d.good == nil || !a.started.Before(d.good.started) {
		d.good = a
	}
}

func (d *document) dropAnalysis() {
	if d.analysis != nil && d.analysis.snapshot != nil {
		_ = d.analysis.snapshot.Close() // however its macros end
	}
	d.analysis = nil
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
	a, name, users := &analysis{text: d.text, started: time.Now(), snapshot: snapshot}, d.name, d.users
	a.inspect = sync.OnceValues(func() (*transform.Inspection, error) {
		if err != nil {
			return nil, err
		}
		return snapshot.Inspect(name, users)
	})
	a.isBroken = sync.OnceValue(func() bool {
		inspection, _ := a.inspect()
		return inspection != nil && inspection.IsBroken()
	})
	d.analysis = a
	return a
}

// search looks for the users of a document in the background, and has it checked again if they have changed.
func (s *server) search(d *document) {
	if d.isSearchQueued {
		return
	}
	d.isSearchQueued = true
	go func() {
		var users []string
		defer func() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if !slices.Equal(users, d.users) && s.documents[d.name] == d {
				d.users = users
				s.changed(d.name)
			}
			if d.searched != nil {
				close(d.searched)
				d.searched = nil
			}
		}()
		defer s.survive(nil)
		s.searching.Lock()
		defer s.searching.Unlock()
		s.mutex.Lock()
		snapshot, err := s.open()
		d.isSearchQueued = false
		s.mutex.Unlock()
		if err == nil {
			defer snapshot.Close()
			users = snapshot.Users(s.ctx, d.name)
		}
	}()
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
