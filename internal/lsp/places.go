package lsp

import "github.com/cfnx/cfnx/transform"

// A locator turns the ranges of an analysis into those of the editor, whose text may be a later one.
type locator struct {
	*server
	analysis *analysis
	name     string
	// now is the editor's text, and move leads there from that of the analysis.
	now  *text
	move func(offset int, isEnd bool) int
	// others has the texts of other files, and names has the short form of each name.
	others map[string]*text
	names  map[string]string
}

func (s *server) locatorOf(a *analysis, now *text) *locator {
	names := map[string]string{"": a.name, a.name: a.name}
	return &locator{s, a, a.name, now, a.text.movesTo(now), map[string]*text{}, names}
}

// fileOf returns the name of a range's file. A range with none is at the start of the document.
func (l *locator) fileOf(r transform.Range) string {
	if l.names[r.File] == "" {
		l.names[r.File] = shortName(r.File)
	}
	return l.names[r.File]
}

func (l *locator) rangeOf(r transform.Range) textRange {
	from, to, move := l.analysis.text, l.now, l.move
	if l.fileOf(r) != l.name {
		if l.others[r.File] == nil {
			l.others[r.File] = newText(l.analysis.snapshot.Text(r.File))
		}
		from, to = l.others[r.File], l.others[r.File]
		move = from.movesTo(to)
	}
	start := move(from.offsetAt(r.Line, r.Column), false)
	end := max(start, move(from.offsetAt(r.EndLine, r.EndColumn), true))
	return textRange{to.positionOf(start, l.encoding), to.positionOf(end, l.encoding)}
}

func (l *locator) locationOf(r transform.Range) location {
	at := l.rangeOf(r)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return location{l.uriOf(l.fileOf(r)), at}
}

// placeOf returns the place in the text of the analysis that a position of the editor comes from.
func (l *locator) placeOf(p position) transform.Position {
	return l.analysis.text.placeOf(l.now.movesTo(l.analysis.text)(l.now.offsetOf(p, l.encoding), false))
}
