package sam

import (
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

// MakerOf returns the resource from which SAM makes a logical id, or the zero Member. That is the one whose own id is
// the longest prefix of the id, or else the first with an event that needs the implicit API of that id.
// It looks only at the resources and into the loops that mayMake accepts.
func MakerOf(id string, resources *tree.Node, mayMake func(tree.Member) bool) tree.Member {
	maker, _ := bestMaker(id, IsSharedID(id), resources, mayMake)
	return maker
}

func bestMaker(id string, isShared bool, in *tree.Node, mayMake func(tree.Member) bool) (maker tree.Member, best int) {
	needsID := func(event tree.Member) bool { return IsFromEvent(id, event.Value) }
	for _, m := range in.Members() {
		candidate, fit := m, 2*prefixLength(m.Name(), id) // any prefix fits better than an event
		if tree.IsLoop(m.Name()) {
			candidate, fit = bestMaker(id, isShared, lang.AsLoop(m.Key, m.Value).Body, mayMake)
		} else if fit == 0 && isShared && slices.ContainsFunc(Events(m.Value), needsID) {
			fit = 1
		}
		if fit > best && mayMake(m) {
			maker, best = candidate, fit
		}
	}
	return maker, best
}

// Events returns those of a resource.
func Events(resource *tree.Node) []tree.Member {
	return resource.Get("Properties").Get("Events").Members()
}

// prefixLength returns the length of a key if an id starts with it, and else 0. A placeholder stands for any text.
func prefixLength(key, id string) int {
	if strings.HasPrefix(id, key) {
		return len(key)
	} else if !strings.Contains(key, "{") {
		return 0
	}
	pieces, _ := lang.SplitKey(key)
	glob := strings.Join(pieces, "*")
	if matches, _ := path.Match(glob+"*", id); !matches { // a malformed key matches nothing
		return 0
	}
	return len(glob)
}
