package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/tree"
)

// CloudFormation names a nested stack PARENT-LogicalId-RANDOM. This file finds the stacks that such names stand for.

const (
	// maxStackName is CloudFormation's limit. From minShortened on, the parts of a name may have been cut to fit.
	maxStackName = 128
	minShortened = 50
	// maxHead is how much of an event is searched for the names of stacks and resources.
	maxHead = 4000
)

// stackName returns the name in the ARN of a stack or a change set, and any other text as it is.
func stackName(text string) string {
	if parts := strings.Split(text, "/"); len(parts) > 1 && strings.HasPrefix(text, "arn:") {
		return parts[1]
	}
	return text
}

// splitGenerated returns the parts of a name that has the form of a nested stack's, or else the zero parent.
func splitGenerated(name string) parent {
	const minRandom = 3
	parts := strings.Split(name, "-")
	random := parts[len(parts)-1]
	if len(parts) < 3 || len(name) > maxStackName || len(random) < minRandom || random != strings.ToUpper(random) ||
		!tree.IsAlphanumeric(random) {
		return parent{}
	}
	return parent{strings.Join(parts[:len(parts)-2], "-"), parts[len(parts)-2]}
}

func (p *Paste) parentOf(name string) parent { return cmp.Or(p.parents[name], splitGenerated(name)) }

func isGenerated(name string) bool { return splitGenerated(name).resource != "" }

// named returns the stacks that a name may stand for. For a name that is not a nested stack's, that is the top one.
// For one that the templates lack, it is the nearest stack around it.
func (s *search) named(name string) []*query {
	from := s.paste.parentOf(name)
	if from.resource == "" || name == "" || name == s.top.Deployment.Settings.StackName {
		return []*query{s.top}
	}
	if s.byName[name] == nil {
		s.byName[name] = []*query{s.top} // for a text in which a stack is its own parent
		outer := s.named(from.stack)
		if !s.isID[from.resource] && len(name) < minShortened {
			s.byName[name] = outer
			return outer
		}
		isChild := func(q *query) bool { return slices.Contains(outer, s.queries[q.Outer]) }
		all := s.within(outer...)
		exact := lists.Filter(all, func(q *query) bool { return q.ID() == from.resource })
		cut := lists.Filter(all, func(q *query) bool {
			return len(name) >= minShortened && strings.HasPrefix(q.ID(), from.resource)
		})
		s.byName[name] = firstNonEmpty(lists.Filter(exact, isChild), lists.Filter(cut, isChild), exact, cut, outer)
	}
	return s.byName[name]
}

// isNested reports whether a name stands for one of the nested stacks.
func (s *search) isNested(name string) bool { return s.named(name)[0] != s.top }

// madeByOtherItems returns the parent and the logical id of a stack that a loop makes, but not with these inputs.
func (s *search) madeByOtherItems(name string) (outer *query, id string) {
	from := s.paste.parentOf(name)
	if outer = s.named(name)[0]; from.resource == "" || outer != s.named(from.stack)[0] {
		return nil, ""
	}
	at, found := outer.resource(from.resource, nil)
	if !found || !at.inSource || deploy.TemplateProperty(outer.ancestors(at.Cursor)[len(at.Path)-1].Value) == "" {
		return nil, ""
	}
	return outer, from.resource
}

// learnParent notes which resource deploys a quoted stack whose name has another form than usual.
// The event that quotes it may tell, or else a part of its name.
func (s *search) learnParent(name string, e event) {
	if s.isNested(name) {
		return
	}
	parts := strings.Split(name, "-")
	words := slices.Concat(parts[min(1, len(parts)-1):len(parts)-1], wordsOf(e.text), []string{e.resource})
	words = lists.Filter(words, func(word string) bool { return s.isID[word] })
	if len(words) > 0 {
		s.paste.parents[name] = parent{e.stack, words[len(words)-1]}
		delete(s.byName, name)
	}
}

// wordsOf splits the start of a text. A stack's name stays whole, and so does an ARN.
func wordsOf(text string) []string {
	return strings.FieldsFunc(text[:min(len(text), maxHead)], func(r rune) bool {
		return isFiller(r) || strings.ContainsRune(`"',;()[]`, r)
	})
}

// An ownRow is a row of a pasted table that has a stack's name, and so tells whose table it is.
type ownRow struct {
	number int
	stacks []*query
}

// findOwnRows returns the rows that name a stack before any message. The name of the top stack is known from
// those of its nested stacks.
func (s *search) findOwnRows() (rows []ownRow) {
	isTop := map[string]bool{s.top.Deployment.Settings.StackName: true}
	for _, e := range s.paste.events {
		for _, word := range wordsOf(e.text) {
			for name := stackName(word); s.isNested(name); {
				name = splitGenerated(name).stack
				isTop[name] = true
			}
		}
	}
	for i, e := range s.paste.events {
		head, _, _ := strings.Cut(e.text, " by ") // which starts the name of another stack, as in "in use by"
		words := wordsOf(head)
		at := slices.IndexFunc(words, func(word string) bool { return isTop[word] || s.isNested(word) })
		if at >= 0 && e.stack == "" {
			rows = append(rows, ownRow{i, s.named(words[at])})
		}
	}
	return rows
}

// tableOf returns the stacks whose table an event is in. The nearest row that names one decides.
func (s *search) tableOf(e event) []*query {
	distance := func(row ownRow) int { return max(row.number-e.number, e.number-row.number) }
	rows := lists.Filter(s.ownRows(), func(row ownRow) bool { return s.paste.events[row.number].table == e.table })
	if len(rows) == 0 {
		return nil
	}
	return slices.MinFunc(rows, func(a, b ownRow) int { return distance(a) - distance(b) }).stacks
}

// ownersOf returns the nested stacks whose names start a name in a report, such as that of a resource or an export.
func (s *search) ownersOf(r report) (stacks []*query) {
	text := r.event.text
	if r.message != nil && r.gap("value") != "" {
		text = r.gap("value")
	}
	for _, word := range wordsOf(text) {
		word = word[strings.LastIndexAny(word, ":/")+1:]
		for end := len(word); end > 0 && len(word) <= 2*maxStackName; end = strings.LastIndex(word[:end], "-") {
			if found := s.named(word[:end]); found[0] != s.top {
				stacks = append(stacks, found...)
				break
			}
		}
	}
	return stacks
}

// stacksFor returns the stacks that a report names as its own, or else the scope. It also returns the groups of
// stacks in which to look for its cause, the likeliest first.
func (s *search) stacksFor(r report, all []report) (named []*query, groups [][]*query) {
	if named = s.named(r.event.stack); named[0] != s.top {
		return named, [][]*query{named, s.within(named...)}
	}
	if named = []*query{s.scope}; len(s.queries) == 1 {
		return named, [][]*query{named}
	}
	// Other messages may say which nested stacks failed, and at which resources.
	var blamed []*query
	for _, other := range all {
		stacks := s.named(other.event.stack)
		if _, name, _ := stacks[0].locate(r); stacks[0] != s.top && name != "" && name == other.event.resource {
			blamed = append(blamed, stacks...)
		}
	}
	table, owners := s.tableOf(r.event), lists.Filter(s.ownersOf(r), s.scope.contains)
	if r.event.stack != "" || s.scope != s.top {
		table, blamed = named, nil
	}
	seen := map[*query]bool{}
	isNew := func(q *query) bool { return !isRepeat(seen, q) }
	for _, group := range [][]*query{table, owners, blamed, s.within(s.scope), {s.top}} {
		groups = append(groups, lists.Filter(group, isNew))
	}
	return named, groups
}
