package explain

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/origin"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// remarks adds what is worth knowing about some places.
func (s *story) remarks(at origin.Place) {
	if at.Dropped > 0 {
		s.under("note").say(0, "AWS::NoValue removes %s before it", diag.Count(at.Dropped, "item"))
	}
	if len(at.Path) != 2 {
		return
	}
	name := at.Path[1].Key
	switch p := s.Parameters.Lookup(name); {
	case at.Path[0].Key == "Resources" && !at.IsOff():
		s.express(name)
	case at.Path[0].Key != "Parameters" || p == nil:
	case s.isHidden(name):
		s.under("given").say(0, "not shown, since the parameter is NoEcho")
	case p.Known():
		s.under("given").say(0, "%s, from %s%s", show(p.Value), p.From(), s.cite(p.Span))
	case p.Value == nil:
		s.under("given").say(0, "no value; %s gives one", p.Flag)
	default:
		s.failing = true
	}
}

// express says whether express mode waits for a resource to be ready, as it does if an output reads one of its attributes.
func (s *story) express(resource string) {
	var byAttribute, byRef []string
	for _, output := range s.Template.Get("Outputs").Members() {
		if s.isOff(output.Value) {
			continue
		}
		for reference := range output.Value.AllReferences() {
			switch {
			case reference.Name != resource:
			case reference.Attribute != "" || reference.Function == "Fn::GetAtt":
				byAttribute = append(byAttribute, output.Name()+s.cite(output.Key.Span()))
			default:
				byRef = append(byRef, output.Name()+s.cite(output.Key.Span()))
			}
		}
	}
	s.under("note")
	switch {
	case byAttribute != nil:
		s.say(0, "express mode still waits for it, since an attribute of it feeds output %s", diag.List(slices.Compact(byAttribute), "and"))
	case byRef != nil:
		s.say(0, "express mode may not wait for it: output %s has a Ref to it, but only an attribute is documented to make it wait", diag.List(slices.Compact(byRef), "and"))
	default:
		s.say(0, "express mode does not wait for it to be ready, since no output reads an attribute of it")
	}
}

// diagnosticsAt returns the problems that bear on a finding, and a note if the template has other errors.
func (s *story) diagnosticsAt(f origin.Finding) []*diag.Diagnostic {
	chosen := slices.DeleteFunc(s.faults, func(d *diag.Diagnostic) bool { return d.Severity() == diag.Note })
	told := map[source.Span]bool{}
	for _, d := range chosen {
		told[d.Span()] = true
	}
	var written source.Span
	if f.Rest == nil && f.Loops == nil {
		written = f.Written().Span()
	}
	var others []*diag.Diagnostic
	for _, d := range s.diagnostics {
		within := written.Covers(d.Span()) && d.Loop() == nil
		switch {
		case told[d.Span()] || d.Severity() == diag.Note:
		case within && f.Loop != nil: // its path is that of the first iteration, which this need not be
			chosen = append(chosen, d.At(tree.Cursor{}))
		case within || d.Span().File == nil:
			chosen = append(chosen, d)
		case d.Severity() == diag.Error:
			others = append(others, d)
		}
	}
	switch {
	case s.failing && !f.IsOff() && !diag.HasErrors(chosen): // the cause is not in any step, so it may be any of them
		chosen = append(chosen, others...)
	case len(others) > 0:
		chosen = append(chosen, elsewhere(others))
	}
	return diag.Fold(chosen)
}

// elsewhere returns the note that counts the errors which an answer leaves out.
func elsewhere(others []*diag.Diagnostic) *diag.Diagnostic {
	return diag.Notef(diag.ErrorsElsewhere, others[0].Span(), "the template has %s elsewhere, starting here: %s", diag.Count(len(others), "error"), others[0].Message()).
		Helpf("cfnx validate shows them all")
}
