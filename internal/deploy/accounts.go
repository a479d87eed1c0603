package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

// The instances of a stack set mostly differ in their account, which templates put into names and ARNs. The work on
// one account then holds for another, with the other id in its place, unless something tells the two apart:
//
//   - a template, a snippet or a given value has either id in it;
//   - the work takes the id apart, or passes it to a nested stack or a macro (params.AccountDigits);
//   - a message quotes it;
//   - only one of the ids starts with a zero, and so is no number.

// accountClass is equal for the deployments that may share work although their accounts differ.
func (d *Deployment) accountClass() string {
	account := d.Settings.AccountID
	switch {
	case account == "" || d.Source.MayName(account):
		return account
	case account[0] == '0':
		return "0"
	}
	return "1"
}

// literals are the texts that some shared work has read, in which an account's id may be written.
type literals struct {
	mutex sync.Mutex
	trees []*tree.Node
	// numbers has those parts of them that are long enough to hold an id. It is made when the work is done.
	numbers func() string
}

func newLiterals(versions []*Deployment) *literals {
	l := &literals{}
	l.numbers = sync.OnceValue(func() string {
		var text strings.Builder
		for _, d := range versions {
			for _, given := range d.Settings.Parameters {
				text.WriteString(given.Value + " " + *cmp.Or(given.Resolved, new("")) + " ")
			}
			fmt.Fprintln(&text, d.Settings.SSM, d.Settings.StackName, d.Settings.StackID)
		}
		for _, root := range l.trees {
			tree.Root(root).Walk(func(at tree.Cursor) bool {
				text.WriteString(at.Key.Text() + " " + at.Node.Text() + " ")
				return true
			})
		}
		return strings.Join(regexp.MustCompile(`\d{12,}`).FindAllString(text.String(), -1), " ")
	})
	return l
}

// note records what an expansion has read. A nil *literals records nothing.
func (l *literals) note(x *Expansion) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !slices.Contains(l.trees, x.Inlined) {
		l.trees = append(l.trees, x.Inlined)
	}
}

// NoteMessages is told of the diagnostics of shared work, which go to other deployments as they are.
func (d *Deployment) NoteMessages(diagnostics []*diag.Diagnostic) {
	for _, each := range diagnostics {
		d.NoteText(each.Body(), true)
	}
}

// NoteText is told of a text that shared work has made. If isKept, another account will not be put in it.
func (d *Deployment) NoteText(text string, isKept bool) {
	mayBeCut := strings.Contains(text, "...") || strings.Contains(text, "…") // perhaps in the middle of the id
	if account := d.Settings.AccountID; account != "" && (mayBeCut || isKept && strings.Contains(text, account)) {
		d.Settings.Use(params.AccountDigits)
	}
}
