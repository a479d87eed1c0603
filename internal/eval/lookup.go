package eval

import (
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lang"
	"github.com/cfnx/cfnx/internal/params"
	"github.com/cfnx/cfnx/internal/tree"
)

func (e *Evaluator) findInMap(n, argument *tree.Node) *tree.Node {
	written := argument.Items()
	fallback := lang.LookupDefault(written)
	switch {
	case len(written) != lang.LookupKeys && len(written) != lang.LookupKeys+1:
		return e.malformedCall(n)
	case len(written) > lang.LookupKeys && written[lang.LookupKeys].HasMacroKey():
		return n
	case len(written) > lang.LookupKeys && (fallback == nil || written[lang.LookupKeys].Len() != 1):
		return e.malformed(n, written[lang.LookupKeys], "takes {DefaultValue: ...} as its fourth argument")
	}
	var keys [lang.LookupKeys]*tree.Node
	isUnnamed := false
	for i := range keys {
		since := len(e.reads)
		keys[i] = e.Argument(written[i])
		if p := e.observeKey(since, written[i], fallback != nil); p != nil {
			e.observeKeysOf(p, keys[:i])
			isUnnamed = isUnnamed || p.Sample != nil && keys[i].IsFunction() && p.Name == p.Input && !p.IsPassed
		}
	}
	if isUnnamed && fallback != nil && !e.mappings.HasMacro() { // a sample stands for the values that are not keys
		return e.Value(fallback)
	}
	left := func() *tree.Node {
		if fallback == nil {
			return e.remainingCall(n, keys[:]...)
		}
		value := e.Maybe(e.Argument, fallback)
		return e.remainingCall(n, keys[0], keys[1], keys[2], e.remaining(written[lang.LookupKeys], value))
	}
	for i, key := range keys {
		if !isUnresolved(key) && !key.IsScalar() {
			return e.wrongArgument(left(), written[i], key, "keys", "strings")
		}
		if cause := e.FirstUnknown(key, DeployTime); cause.At != nil {
			return e.fault(e.suggestInput(tooLate(written[i], "a key of Fn::FindInMap", cause), cause), left())
		}
	}

	found := tree.Member{Value: e.mappings}
	for level, key := range keys {
		within := found.Value
		found = e.indexes.Member(within, key.AsText())
		if isUnresolved(key) || within.HasMacro() && found.Key == nil || within.Kind() == tree.Failed {
			return left()
		}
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
		path := tree.PathOf(keys[0].AsText(), keys[1].AsText(), keys[2].AsText())
		e.explain(found.Key.Span(), "the entry %s of Mappings", path)
	}
	if !found.Value.HasFunction() || found.Value.HasMacro() {
		return found.Value
	}
	if found.Value.Kind() != tree.List || e.inMapping {
		d := diag.Errorf(diag.FunctionMisplaced, found.Value.Span(), "functions are not evaluated in Mappings")
		return e.fault(d.AWS(diag.AWSMappingValue), left())
	}
	// A list goes where it is used, and its functions are evaluated there.
	defer e.restore(e.position)
	e.inMapping = true
	return e.Value(found.Value)
}

// A lookupMiss is a key that a lookup did not find.
type lookupMiss struct {
	keys  [lang.LookupKeys]*tree.Node
	level int
	// at is the key as it was written, and within is the map that lacks it.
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
		owner := [...]string{"Mappings", "the mapping", "that entry"}[miss.level]
		d = d.Helpf("%s has only %s", owner, diag.List(slices.Collect(miss.within.Keys()), "and"))
	}
	if miss.at.RefName() != params.Region { // another region is no misspelling
		d = e.diags.SuggestKey(d, miss.key(), miss.within)
	}
	name, top, second := miss.keys[0], miss.keys[1], miss.keys[2]
	switch inResource := len(e.path) >= 2 && e.path[0].Key == "Resources"; {
	case !top.IsScalar() || !second.IsScalar():
	case !e.Transform:
		d = d.AWS(diag.AWSNoMapping, name.AsText(), top.AsText(), second.AsText())
	case inResource && e.typeOf(e.path[1].Key) != "":
		d = d.AWS(diag.AWSMappingInType, top.AsText(), second.AsText(), e.typeOf(e.path[1].Key))
	default:
		d = d.AWS(diag.AWSMappingNotFound, top.AsText(), second.AsText())
	}
	return d
}

func (e *Evaluator) useDefault(miss lookupMiss, fallback *tree.Node) *tree.Node {
	const maxCompared = 1000
	warning := func() *diag.Diagnostic {
		return diag.Warningf(diag.DefaultHidesKey, miss.at.Span(), "%s, so the lookup gives its default", miss)
	}
	switch {
	case e.reach == Unreached:
	case miss.level == 0 && !miss.at.IsFunction():
		e.Report(e.diags.SuggestKey(warning(), miss.key(), miss.within))
	case miss.within.Len() <= maxCompared && e.Search(miss.at, miss.within.Len()):
		members := miss.within.Members()
		if i := slices.IndexFunc(members, func(m tree.Member) bool { return isTypo(miss.key(), m.Name()) }); i >= 0 {
			e.Report(warning().DidYouMean(members[i].Name(), members[i].Key.Span()))
		}
	}
	value := e.Value(fallback)
	if e.Trace != nil {
		e.explain(fallback.Span(), "the default, since %s", miss)
	}
	return value
}

// isTypo reports whether one key looks like a typo for the other. Keys of a series do not count, such as
// eu-west-1 and eu-west-2, or ZoneA and ZoneB. The test is strict, because it is normal to use a default.
func isTypo(a, b string) bool {
	if strings.EqualFold(a, b) {
		return a != b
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
