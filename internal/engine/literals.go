package engine

import (
	"regexp"
	"strings"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// These bound how many texts of a macro's code are tried for one input, and how long each may be.
const maxLiterals, maxLiteralLength = 100, 64

// literalTrials returns the trials that show whether a macro compares an input with one particular value.
// Such a value is written in the macro's code, or in code that the fragment holds for it to run.
func (in *sentInputs) literalTrials(c call, macro macros.Macro, fragment *tree.Node, all []*standIn) []trial {
	code := ""
	if readable, ok := macro.(interface{ Code() string }); ok {
		code = readable.Code()
	}
	own, isKnown := in.literals[c.name]
	if !isKnown {
		own = trialsIn(code, in.all, true)
		in.literals[c.name] = own
	}
	trials := append(trialsIn(code, all[len(in.all):], false), own...)
	return append(trials, trialsIn(codeIn(fragment), in.all, true)...)
}

// codeIn returns the strings of a fragment that are marked as code for a macro, as with #!PyPlate.
func codeIn(fragment *tree.Node) string {
	var code strings.Builder
	tree.Root(fragment).Walk(func(at tree.Cursor) bool {
		if text := at.Node.Text(); strings.HasPrefix(text, "#!") && !strings.HasPrefix(text, "#!/") {
			code.WriteString(text + "\n")
		}
		return true
	})
	return code.String()
}

// trialsIn pairs each stand-in with the quoted texts of some code that its input could be.
// With mustBeNamed, it leaves out the inputs whose name is not in the code.
func trialsIn(code string, standIns []*standIn, mustBeNamed bool) (trials []trial) {
	if code == "" || len(standIns) == 0 {
		return nil
	}
	quoted := regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`).FindAllString(code, -1)
	for _, s := range standIns {
		name, shape := s.parameter.Name, `.`
		switch {
		case name == params.Region:
			name, shape = "region", `^[a-z]{2}(-|$)`
		case s.parameter.IsPseudo():
			name, shape = "accountId", `^\d+$`
		case s.parameter.Choices() != nil:
			continue
		}
		if mustBeNamed && !strings.Contains(code, name) {
			continue
		}
		fits, tried := regexp.MustCompile(shape), map[string]bool{}
		for _, literal := range quoted {
			text := literal[1 : len(literal)-1]
			if !tried[text] && len(tried) < maxLiterals && len(text) <= maxLiteralLength && fits.MatchString(text) {
				tried[text], trials = true, append(trials, trial{only: s, text: text})
			}
		}
	}
	return trials
}
