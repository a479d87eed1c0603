package lsp

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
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
	// checked is the last with no syntax error whose check has ended. Only the checker uses it.
	checked *analysis
	// staleSince is the time on the server's clock at which its diagnostics went out of date, or 0.
	staleSince int
	// reads has the files that the last check has read, and found has the diagnostics of each file.
	reads map[string]stamp
	found map[string][]diagnostic
	// checkedVersion is the version that the last check was about.
	checkedVersion int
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
		d.analysis = nil
	}
	s.closeUnused()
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
