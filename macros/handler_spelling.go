package macros

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnx/cfnx/internal/lambda"
	"github.com/cfnx/cfnx/internal/tree"
)

// A handler changes JSON just by reading and writing it. Python turns 1.10 into 1.1. JavaScript also rounds
// 9007199254740993, and moves keys such as "443" to the front. Handlers get the same plain values as in Lambda, and
// spellings restores the original digits and key order in what they return.
//
// The normal form of a value is what remains of it in the handler's language. A returned value gets the spelling
// of the sent value with the same normal form. If there are several, the longest common end of their paths decides.
type spellings struct {
	jsonChanges
	byForm map[string]*suffixTree
}

// jsonChanges describes how a handler changes the values that it only copies.
type jsonChanges struct {
	// language is the handler's, if that is known.
	language lambda.Language
	// reordersKeys says that the keys of any map may come back in another order.
	reordersKeys bool
}

// A suffixTree describes the values of one normal form whose paths end in the same steps.
type suffixTree struct {
	first *tree.Node
	// mixed says that their spellings differ, and rounded that one has more digits than a float can hold.
	mixed, rounded bool
	// longer has a tree for each step that comes before those steps.
	longer map[tree.Step]*suffixTree
}

const (
	maxExactDigits = 15
	maxSuffixSteps = 24
)

// recordSpellings records the values that a handler would change in a request.
func recordSpellings(handler jsonChanges, request *Request) (*spellings, error) {
	s := &spellings{jsonChanges: handler, byForm: map[string]*suffixTree{}}
	sent := tree.NewMap(nil, tree.Origin{}).
		With("fragment", (*tree.Node)(request.Fragment)).With("params", (*tree.Node)(request.Params))
	var err error
	walk := func(visit func(at tree.Cursor, form string)) {
		tree.Root(sent).Walk(func(at tree.Cursor) bool {
			if form := s.normalForm(at.Node); form != "" && len(at.Path) > 0 {
				visit(at, form)
			}
			return true
		})
	}
	walk(func(at tree.Cursor, form string) {
		if form == "+Inf" || form == "-Inf" {
			err = errorf("the number at %s is too large for the handler's language", at.Path).
				withHelp("put it in quotes")
		}
		if !isSmallInteger(at.Node) {
			s.byForm[form] = &suffixTree{}
		}
	})
	walk(func(at tree.Cursor, form string) {
		if t := s.byForm[form]; t != nil {
			t.add(at.Node, at.Path[max(0, len(at.Path)-maxSuffixSteps):])
		}
	})
	return s, err
}

// normalForm returns "" for a value that the handler does not change.
func (s *spellings) normalForm(n *tree.Node) string {
	isIndex := func(m tree.Member) bool { return arrayIndex(m.Name()) < notAnIndex }
	switch {
	case n.Kind() == tree.Number && (s.language == lambda.Node || s.language == lambda.Python && isFloat(n)):
		value, _ := strconv.ParseFloat(n.Text(), 64) // A number out of range gives infinity.
		if value == 0 {
			return "0" // JavaScript writes -0 without its sign.
		}
		return strconv.FormatFloat(value, 'g', -1, 64)
	case s.reordersKeys && len(n.Members()) > 1:
		return fmt.Sprintf("%q", slices.Sorted(n.Keys()))
	case s.language == lambda.Node && slices.ContainsFunc(n.Members(), isIndex):
		byIndex := func(a, b string) int { return cmp.Compare(arrayIndex(a), arrayIndex(b)) }
		return fmt.Sprintf("%q", slices.SortedStableFunc(n.Keys(), byIndex))
	}
	return ""
}

const notAnIndex = 1<<32 - 1

// arrayIndex returns the number by which JavaScript sorts a key, or notAnIndex.
func arrayIndex(key string) uint64 {
	if key == "0" || key != "" && '1' <= key[0] && key[0] <= '9' {
		if index, err := strconv.ParseUint(key, 10, 32); err == nil {
			return index
		}
	}
	return notAnIndex
}

func isFloat(number *tree.Node) bool { return strings.ContainsAny(number.Text(), ".eE") }

func isSmallInteger(n *tree.Node) bool {
	return n.Kind() == tree.Number && len(n.Text()) <= maxExactDigits && !isFloat(n) && n.Text() != "-0"
}

func (t *suffixTree) add(n *tree.Node, path tree.Path) {
	t.first = cmp.Or(t.first, n)
	t.mixed = t.mixed || n.Text() != t.first.Text() ||
		!slices.EqualFunc(n.Members(), t.first.Members(), func(a, b tree.Member) bool { return a.Name() == b.Name() })
	t.rounded = t.rounded || len(strings.Trim(n.Text(), "-0.")) > maxExactDigits
	if len(path) == 0 {
		return
	}
	if t.longer == nil {
		t.longer = map[tree.Step]*suffixTree{}
	}
	last := path[len(path)-1]
	if t.longer[last] == nil {
		t.longer[last] = &suffixTree{}
	}
	t.longer[last].add(n, path[:len(path)-1])
}

// match returns the tree for the longest known suffix of path, and whether that suffix has a key.
func (t *suffixTree) match(path tree.Path) (found *suffixTree, hasKey bool) {
	for _, step := range slices.Backward(path) {
		if t.longer[step] == nil {
			break
		}
		t, hasKey = t.longer[step], hasKey || step.Index < 0
	}
	return t, hasKey
}

// restore returns a handler's fragment with the spellings of the request.
func (s *spellings) restore(fragment *Value) (*Value, error) {
	if len(s.byForm) == 0 {
		return fragment, nil
	}
	var err error
	var visit func(n *tree.Node, path tree.Path) *tree.Node
	visit = func(n *tree.Node, path tree.Path) *tree.Node {
		n = tree.Rewrite(n, func(at tree.Step, child *tree.Node) *tree.Node { return visit(child, append(path, at)) })
		all := s.byForm[s.normalForm(n)]
		if all == nil {
			return n
		}
		switch t, hasKey := all.match(path); {
		case t.mixed && t.rounded:
			err = errorf("the handler's language rounds several numbers of the template to %s, "+
				"and which of them it returned at %s is unknown", n.Text(), path).withHelp("put the numbers in quotes")
			return n
		case t.mixed || !hasKey && isSmallInteger(n): // A 1 under a new key is probably not the template's 1.0.
			return n
		case n.Kind() == tree.Number:
			return t.first
		default:
			// The map keeps the handler's origin, so that its values are still checked for secrets.
			returned := tree.NewIndex(n)
			valueAt := func(step tree.Step, _ *tree.Node) *tree.Node { return returned.Get(step.Key) }
			return tree.Rewrite(t.first, valueAt).At(n.Origin())
		}
	}
	restored := visit((*tree.Node)(fragment), tree.PathOf("fragment"))
	if err != nil {
		return nil, err
	}
	return (*Value)(restored), nil
}
