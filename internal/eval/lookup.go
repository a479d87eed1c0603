package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) findInMap(n, argument *tree.Node) *tree.Node {
	written := argument.Items()
	fallback := lang.LookupDefault(written)
	switch {
	case len(written) != lang.LookupKeys && len(written) != lang.LookupKeys+1:
		return e.malformedCall(n)
	case len(written) > lang.LookupKeys && awaitsMacro(written[lang.LookupKeys]):
		return n
	case len(written) > lang.LookupKeys && (fallback == nil || written[lang.LookupKeys].Len() != 1):
		return e.malformed(n, written[lang.LookupKeys], "takes {DefaultValue: ...} as its fourth argument")
	}
	var keys [lang.LookupKeys]*tree.Node
	for i := range keys {
		keys[i] = e.Argument(written[i])
	}
	left := func() *tree.Node {
		if fallback == nil {
			return e.remainingCall(n, keys[:]...)
		}
		value := e.Maybe(func() *tree.Node { return e.Argument(fallback) })
		return e.remainingCall(n, keys[0], keys[1], keys[2], e.remaining(written[lang.LookupKeys], value))
	}
	for i, key := range keys {
		if !isOpen(key) && !key.IsScalar() {
			return e.wrongArgument(left(), written[i], key, "keys", "strings")
		}
		if cause := e.FirstUnknown(key, DeployTime); cause.At != nil {
			d := diag.Errorf(diag.DeployTimeValue, written[i].Span(), "a key of Fn::FindInMap must be known before deployment, and %s is not", cause)
			return e.fault(e.suggestInput(d, cause), left())
		}
	}

	found := tree.Member{Value: e.mappings}
	for level, key := range keys {
		within := found.Value
		if isOpen(key) || within.HasMacro() && e.indexes.Member(within, key.AsText()).Key == nil || within.Kind() == tree.Failed {
			return left()
		}
		found = e.indexes.Member(within, key.AsText())
		if found.Value.Kind() != tree.Null {
			continue
		}
		miss := lookupMiss{keys: keys, level: level, at: written[level], within: within, isNull: found.Key != nil}
		if fallback != nil {
			return e.useDefault(miss, fallback)
		}
		return e.fault(e.describeMiss(miss).Blocking(!argument.HasFunction()), left())
	}
	if e.Trace != nil {
		e.explain(found.Key.Span(), "the entry %s of Mappings", tree.PathOf(keys[0].AsText(), keys[1].AsText(), keys[2].AsText()))
	}
	if found.Value.HasFunction() && !found.Value.HasMacro() {
		d := diag.Errorf(diag.FunctionMisplaced, found.Value.Span(), "functions are not evaluated in Mappings").
			AWS(diag.AWSMappingValue)
		return e.fault(d, left())
	}
	return found.Value
}

// A lookupMiss is a key that a lookup did not find.
type lookupMiss struct {
	keys  [lang.LookupKeys]*tree.Node
	level int
	// at is the key as it was written, and within the map that lacks it.
	at, within *tree.Node
	isNull     bool
}

func (m lookupMiss) key() string { return m.keys[m.level].AsText() }

func (m lookupMiss) String() string {
	name, has := m.keys[0].AsText(), " has no key "
	if m.isNull {
		has = " has a null at "
	}
	switch m.level {
	case 0:
		return "there is no mapping " + diag.Quote(name)
	case 1:
		return "mapping " + name + has + diag.Quote(m.key())
	}
	return "mapping " + name + has + diag.Quote(m.key()) + " under " + diag.Quote(m.keys[1].AsText())
}

func (e *Evaluator) describeMiss(miss lookupMiss) *diag.Diagnostic {
	code := diag.MappingKeyMissing
	if miss.level == 0 {
		code = diag.MappingMissing
	}
	d := diag.Errorf(code, miss.at.Span(), "%s", miss)
	if count := miss.within.Len(); count > 0 && count <= 100 && !miss.isNull {
		d = d.Helpf("%s has only %s", [...]string{"Mappings", "the mapping", "that entry"}[miss.level], diag.List(slices.Collect(miss.within.Keys()), "and"))
	}
	d = e.diags.SuggestKey(d, miss.key(), miss.within)
	name, top, second := miss.keys[0], miss.keys[1], miss.keys[2]
	switch resourceType := e.resourceType(); {
	case !top.IsScalar() || !second.IsScalar():
	case !e.Transform:
		d = d.AWS(diag.AWSNoMapping, name.AsText(), top.AsText(), second.AsText())
	case resourceType != "":
		d = d.AWS(diag.AWSMappingInType, top.AsText(), second.AsText(), resourceType)
	default:
		d = d.AWS(diag.AWSMappingNotFound, top.AsText(), second.AsText())
	}
	return d
}

// resourceType returns the type of the resource that is being evaluated, or "".
func (e *Evaluator) resourceType() string {
	if len(e.path) < 2 || e.path[0].Key != "Resources" {
		return ""
	}
	return e.typeOf(e.path[1].Key)
}

func (e *Evaluator) useDefault(miss lookupMiss, fallback *tree.Node) *tree.Node {
	const mostCompared = 1000
	warning := func() *diag.Diagnostic {
		return diag.Warningf(diag.DefaultHidesKey, miss.at.Span(), "%s, so the lookup gives its default", miss)
	}
	switch {
	case e.reach == Unreached:
	case miss.level == 0 && !miss.at.IsFunction():
		e.Report(e.diags.SuggestKey(warning(), miss.key(), miss.within))
	case miss.within.Len() <= mostCompared && e.Search(miss.at, miss.within.Len()):
		for _, member := range miss.within.Members() {
			if isSlip(miss.key(), member.Name()) {
				e.Report(warning().DidYouMean(member.Name(), member.Key.Span()))
				break
			}
		}
	}
	value := e.Value(fallback)
	if e.Trace != nil {
		e.explain(fallback.Span(), "the default, since %s", miss)
	}
	return value
}

// isSlip reports whether two keys look like one key mistyped, rather than like two of a series such
// as eu-west-1 and eu-west-2, or ZoneA and ZoneB. A default exists to be used, so this is strict.
func isSlip(a, b string) bool {
	if a == b {
		return false
	}
	if strings.EqualFold(a, b) {
		return true
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a) < 4 || len(a)-len(b) > 1 || a[0] != b[0] || diag.Distance(a, b, 1) > 1 {
		return false
	}
	at := 0
	for at < len(b) && a[at] == b[at] {
		at++
	}
	isLetter := func(c byte) bool { return 'a' <= c && c <= 'z' || c == '-' || c == '_' }
	if at == len(a)-1 { // the last character tells the members of a series apart
		return len(a) > len(b) && len(a) > 5 && isLetter(a[at])
	}
	return isLetter(a[at]) && (len(a) > len(b) || isLetter(b[at]))
}
