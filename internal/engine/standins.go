package engine

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/syntax"
	"github.com/cfnx/cfnx/internal/tree"
)

const (
	// The text of a stand-in is the prefix, its index and the suffix. It is no number, so no macro counts up to it.
	standInPrefix, standInSuffix = "cfnxStandIn", "x"
	// oddText changes under any encoding, escaping, splitting or change of case.
	oddText = `"Other\ é,/:@-_.`
	// maxTrials bounds how many of the AllowedValues are tried.
	maxTrials = 16
	// samples is how many calls must agree on a part of a random result before that part counts as fixed.
	samples = 8
)

// A standIn is what a macro gets in place of a secret, or of an input that was not given.
type standIn struct {
	// parameter is that input, and reference is the expression that gives the value at deployment.
	parameter *params.Parameter
	reference *tree.Node
	// isSecret says that the value is known, and is withheld.
	isSecret, isList bool
	index            int
	length           int // of the secret, in characters
	// trials are other values. With each of them the macro must give the same result, apart from that value.
	trials []string
}

// text repeats the suffix up to the length of the secret.
func (s *standIn) text() string {
	start := standInPrefix + strconv.Itoa(s.index)
	return start + strings.Repeat(standInSuffix, max(1, s.length-len(start)))
}

func (s *standIn) flag() string {
	if s.isSecret {
		return "--reveal-secrets"
	}
	return s.parameter.Flag
}

// trialsFor returns the values that are most likely to show that a macro reads an input.
func trialsFor(p *params.Parameter) []string {
	switch choices := p.Choices(); {
	case choices != nil:
		return choices[:min(len(choices), maxTrials)]
	case p.Name == params.Region:
		return []string{"us-east-1", "cn-north-1"}
	case p.IsPseudo():
		return []string{"111122223333"}
	case p.Known():
		return []string{oddText}
	}
	return []string{oddText, ""}
}

// isMissing reports whether it stands for one of the template's parameters that has no value.
func (s *standIn) isMissing() bool { return !s.isSecret && !s.isPseudo() }

func (s *standIn) isPseudo() bool { return s.parameter.IsPseudo() }

// A trial puts other values in place of the first stand-ins of a call. The zero trial changes none.
type trial struct {
	round, changed int
	// only, if set, is instead the one stand-in that changes, and text is its value.
	only *standIn
	text string
}

// omitting is the round that leaves the missing parameters out. Most macros that only test one then fail.
// omittingSecrets does the same with the secrets.
const omitting, omittingSecrets = -1, -2

func (t trial) valueOf(s *standIn) *tree.Node {
	text := s.text()
	if s == t.only {
		text = t.text
	} else if s.index < t.changed && t.round >= 0 {
		text = s.trials[t.round%len(s.trials)]
	}
	return (&params.Parameter{IsList: s.isList}).ValueOf(text)
}

// standIns are those of one call, by index. Rounds is the largest number of trials among them.
type standIns struct {
	all        []*standIn
	rounds     int
	hasMissing bool
	// more are trials that each change one stand-in.
	more []trial
}

func (ss *standIns) add(s standIn) *standIn {
	s.index = len(ss.all)
	if s.isSecret && !s.isList && s.reference.RefName() != "" && s.parameter.Choices() == nil {
		if s.length = utf8.RuneCountInString(s.parameter.Text); s.length < len(s.text()) {
			s.trials = append(s.trials, strings.Repeat("y", s.length)) // no stand-in is that short
		}
	}
	ss.rounds = max(ss.rounds, len(s.trials))
	ss.all, ss.hasMissing = append(ss.all, &s), ss.hasMissing || s.isMissing()
	return &s
}

// find returns the stand-in whose index follows the first prefix in a text, or nil.
func (ss *standIns) find(text, prefix string) *standIn {
	_, rest, _ := strings.Cut(text, prefix)
	digits, _, found := strings.Cut(rest, standInSuffix)
	if index, err := strconv.Atoi(digits); found && err == nil && 0 <= index && index < len(ss.all) {
		return ss.all[index]
	}
	return nil
}

// cut finds the first stand-in in a text. It is nil if there is none, or if that one is not whole.
func (ss *standIns) cut(text string) (before string, s *standIn, after string) {
	if s = ss.find(text, standInPrefix); s != nil {
		if before, after, isWhole := strings.Cut(text, s.text()); isWhole {
			return before, s, after
		}
	}
	return text, nil, ""
}

// fill returns n with a value in place of each stand-in that is all of a string or of a list.
// A secret may also be a part of a string, since the only other way to get a result is to reveal it.
func (ss *standIns) fill(n *tree.Node, isSubText bool, valueOf func(*standIn) *tree.Node) *tree.Node {
	if len(ss.all) == 0 { // many calls may share one large argument
		return n
	}
	only := n
	if n.Kind() == tree.List && n.Len() == 1 {
		only = n.Item(0)
	}
	before, s, after := ss.cut(only.Text())
	switch {
	case s != nil && before+after == "" && s.isList == (only != n) && !isSubText:
		return valueOf(s)
	case !n.IsScalar():
		return tree.Rewrite(n, func(step tree.Step, child *tree.Node) *tree.Node {
			return ss.fill(child, step.Key == "Fn::Sub" || isSubText && step == tree.Item(0), valueOf)
		})
	case s == nil:
		return n
	}
	var pieces []*tree.Node
	for ; s != nil; before, s, after = ss.cut(after) {
		value := valueOf(s)
		if name := value.RefName(); isSubText && name != "" {
			value = tree.NewString("${"+name+"}", n.Origin())
		}
		if !s.isSecret || s.isList || isSubText && !value.IsScalar() {
			return n
		}
		pieces = append(pieces, tree.NewString(before, n.Origin()), value)
	}
	return joined(append(pieces, tree.NewString(before, n.Origin())), n.Origin())
}

// joined returns an expression for the text of some strings and functions.
func joined(pieces []*tree.Node, at tree.Origin) *tree.Node {
	if slices.ContainsFunc(pieces, (*tree.Node).IsFunction) {
		pieces = slices.DeleteFunc(pieces, func(n *tree.Node) bool { return n.IsScalar() && n.Text() == "" })
		return tree.NewCall("Fn::Join", at, tree.NewString("", at), tree.NewList(pieces, at))
	}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.Text())
	}
	return tree.NewString(text.String(), at)
}

// restore returns a macro's result with references in place of the stand-ins. If the result depends on one in any
// other way, it also returns that one. Repeat calls the macro again, and returns nil if that fails.
func (ss *standIns) restore(result *tree.Node, repeat func(trial) *tree.Node) (*tree.Node, *standIn) {
	if len(ss.all) == 0 {
		return result, nil
	}
	firstRound, returnsSecret, isRandom := 0, false, false
	if ss.hasMissing {
		firstRound = omitting
	}
	restored := ss.fill(result, false, func(s *standIn) *tree.Node {
		if s.isMissing() { // the macro needs it, if only to return it
			firstRound = 0
		}
		returnsSecret = returnsSecret || s.isSecret
		return s.reference
	})
	if left := ss.find(strings.ToLower(syntax.CompactJSON(restored)), strings.ToLower(standInPrefix)); left != nil {
		return nil, left
	}
	changes := func(t trial) bool {
		fill := func(n *tree.Node) *tree.Node { return ss.fill(n, false, t.valueOf) }
		want, got := fill(result), fill(repeat(t))
		if got == nil || tree.Equal(want, got) {
			return got == nil
		}
		for range samples {
			second := fill(repeat(trial{}))
			if second == nil || tree.Equal(want, second) {
				break
			}
			if isRandom = true; !differs(want, second, got) {
				return false
			}
		}
		return true
	}
	cause := func(round int) *standIn {
		isReached := func(i int) bool { return changes(trial{round: round, changed: i + 1}) }
		return ss.all[sort.Search(len(ss.all)-1, isReached)]
	}
	for round := firstRound; round < ss.rounds; round++ {
		if changes(trial{round: round, changed: len(ss.all)}) {
			return nil, cause(round)
		}
	}
	if at := slices.IndexFunc(ss.more, changes); at >= 0 {
		return nil, ss.more[at].only
	}
	// A salted hash looks like any random text. It shows only in that the macro cannot do without the secret.
	if isRandom && !returnsSecret && slices.ContainsFunc(ss.all, func(s *standIn) bool { return s.isSecret }) &&
		repeat(trial{round: omittingSecrets, changed: len(ss.all)}) == nil {
		return nil, cause(omittingSecrets)
	}
	return restored, nil
}

// differs reports whether other differs from a result where a second call with the same inputs agrees with it.
// A macro may make a random name or a timestamp, which says nothing about the inputs.
func differs(result, second, other *tree.Node) bool {
	switch {
	case tree.Equal(result, second):
		return !tree.Equal(result, other)
	case result.Kind() != second.Kind() || result.Len() != second.Len():
		return false
	case result.Kind() != other.Kind() || result.Len() != other.Len():
		return true
	case result.IsScalar():
		a, b, first, last := result.Text(), second.Text(), 0, 0
		for first < min(len(a), len(b)) && a[first] == b[first] {
			first++
		}
		for last < min(len(a), len(b)) && a[len(a)-1-last] == b[len(b)-1-last] {
			last++
		}
		return !strings.HasPrefix(other.Text(), a[:first]) || !strings.HasSuffix(other.Text(), a[len(a)-last:])
	}
	for i, member := range result.Members() {
		a, b := second.Members()[i], other.Members()[i]
		if differs(member.Key, a.Key, b.Key) || differs(member.Value, a.Value, b.Value) {
			return true
		}
	}
	for i, item := range result.Items() {
		if differs(item, second.Item(i), other.Item(i)) {
			return true
		}
	}
	return false
}
