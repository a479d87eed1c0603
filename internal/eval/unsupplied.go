package eval

import (
	"slices"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
)

func (e *Evaluator) recordRead(p *params.Parameter) {
	if e.isRead == nil {
		e.isRead = map[*params.Parameter]bool{}
	}
	if !e.isRead[p] {
		e.isRead[p], e.read = true, append(e.read, p)
	}
}

// Read returns the parameters whose values the evaluation has asked for, in order.
func (e *Evaluator) Read() []*params.Parameter { return e.read }

// NoteUnsupplied adds the one note that lists the inputs that were used but not given.
func (e *Evaluator) NoteUnsupplied() {
	unsupplied := slices.DeleteFunc(slices.Clone(e.read), func(p *params.Parameter) bool {
		return p.Value != nil || p.Flag == "" || e.IsHidden(p)
	})
	if len(unsupplied) == 0 {
		return
	}
	names, flags := describeInputs(unsupplied)
	verb := "they stay"
	if len(unsupplied) == 1 {
		verb = "it stays"
	}
	d := diag.Notef(diag.LeftSymbolic, e.template.Span(), "no value was given for %s, so %s symbolic", names, verb)
	if at := slices.IndexFunc(unsupplied, func(p *params.Parameter) bool { return !p.IsPseudo() }); at >= 0 {
		d = d.WithSpan(unsupplied[at].Declaration.Key.Span())
	}
	e.diags.Add(d.Helpf("give %s", flags))
}

// describeInputs lists parameters, and the flags that would supply them.
func describeInputs(inputs []*params.Parameter) (names, flags string) {
	var nameList, flagList []string
	for _, p := range inputs {
		nameList = append(nameList, p.Name)
		if len(flagList) < 100 && !slices.Contains(flagList, p.Flag) {
			flagList = append(flagList, p.Flag)
		}
	}
	return diag.List(nameList, "and"), diag.List(flagList, "and")
}
