package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
	"github.com/cfnx/cfnx/macros"
)

// These bound how many texts of a macro's code, and of its request, are tried for one input, and how long each may be.
const maxLiterals, maxLiteralLength = 100, 64

// withCode is a macro whose code is outside cfnx. Code is empty for a server and for a compiled program.
type withCode interface{ Code() string }

// checkUnreadableCode refuses the result of a macro that lacks an input, if its code gives no values to try.
// The macro may compare the input with any value, so no number of calls shows that the result is right.
func (r *run) checkUnreadableCode(macro macros.Macro, c call) *diag.Diagnostic {
	handler, ok := macro.(withCode)
	if !ok || handler.Code() != "" || r.Keeper != nil && r.Keeper.KnowsReadsOf(c.name) {
		return nil
	}
	missing := r.sent.missing()
	if len(missing) == 0 {
		return nil
	}
	names, flags := describeStandIns(missing)
	const format = "cfnx cannot read the code of macro %s, so its result may depend on %s, for which no value was given"
	return diag.Errorf(diag.ValueNeeded, c.span(), format, c.name, names).Helpf("give %s", flags)
}

// literalTrials returns the trials that show whether a macro compares an input with one particular value.
// Such a value is written in the macro's code or in code that the fragment holds, or else it is in the request.
func (in *sentInputs) literalTrials(
	macro macros.Macro, c call, fragment, arguments *tree.Node, all []*standIn,
) []trial {
	code := ""
	if handler, ok := macro.(withCode); ok {
		code = handler.Code()
	}
	known, isKnown := in.readers[c.name]
	if !isKnown {
		known = reader{named(in.all, code), quotedIn(code)}
		in.readers[c.name] = known
	}
	own := codeIn(fragment)
	read, readByOwn := slices.Concat(known.reads, all[len(in.all):]), named(in.all, own)
	trials := slices.Concat(trialsOf(read, known.quoted), trialsOf(readByOwn, quotedIn(own)))
	if read = slices.DeleteFunc(append(read, readByOwn...), (*standIn).isPseudo); read != nil && code+own != "" {
		sent := []string{"0123456789", "abcdefghij", "ABCDEFGHIJ"} // for a test of the kind of characters
		for _, p := range in.Declared {
			if in.byName[p.Name] == nil && strings.Contains(code+own, p.Name) {
				sent = append(sent, p.Text)
			}
		}
		trials = append(trials, trialsOf(read, appendTexts(appendTexts(sent, arguments), fragment))...)
	}
	return trials
}

// A reader is what the code of a macro says: the inputs that it names, and its quoted texts.
type reader struct {
	reads  []*standIn
	quoted []string
}

func named(standIns []*standIn, code string) (found []*standIn) {
	for _, s := range standIns {
		if name, _ := s.inRequest(); strings.Contains(code, name) {
			found = append(found, s)
		}
	}
	return found
}

// inRequest returns the name by which a macro reads the input, and a pattern for the texts that it could be.
func (s *standIn) inRequest() (name, shape string) {
	switch {
	case s.parameter.Name == params.Region:
		return "region", `^[a-z]{2}(-|$)`
	case s.isPseudo():
		return "accountId", `^\d+$`
	}
	return s.parameter.Name, `.`
}

func quotedIn(code string) (texts []string) {
	if code == "" {
		return nil
	}
	const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\\n]*`"
	for _, literal := range regexp.MustCompile(quoted).FindAllString(code, -1) {
		texts = append(texts, literal[1:len(literal)-1])
	}
	return texts
}

func appendTexts(texts []string, n *tree.Node) []string {
	tree.Root(n).Walk(func(at tree.Cursor) bool {
		if at.Node.IsScalar() && !strings.Contains(at.Node.Text(), standInPrefix) {
			texts = append(texts, at.Node.Text())
		}
		return true
	})
	return texts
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

// trialsOf pairs each stand-in with those of the texts that its input could be.
func trialsOf(standIns []*standIn, texts []string) (trials []trial) {
	for _, s := range standIns {
		if len(texts) == 0 || !s.isPseudo() && s.parameter.Choices() != nil {
			continue
		}
		_, shape := s.inRequest()
		fits, tried := regexp.MustCompile(shape), map[string]bool{}
		for _, text := range texts {
			if !tried[text] && len(tried) < maxLiterals && len(text) <= maxLiteralLength && fits.MatchString(text) {
				tried[text], trials = true, append(trials, trial{only: s, text: text})
			}
		}
	}
	return trials
}
