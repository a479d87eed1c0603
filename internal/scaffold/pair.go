package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
)

// A fit says how well some values suit a template.
type fit struct {
	*template
	// keys is how many of the keys it declares, and lacking how many of its required parameters have no value.
	keys, lacking int
	// naming grows with the words of its name that the values' path has. It is 0 if that path does not name it.
	naming int
	// folders is how many folders the two paths start with in common. isBeside says that the values are in or under
	// the template's folder.
	folders  int
	isBeside bool
	// likeness is how many words of its name the values' path has, in any order.
	likeness int
}

// rank orders the fits of one file. A name is better evidence than keys, since many templates share those.
func (f fit) rank() []int {
	if f.naming > 0 {
		return []int{f.naming, nearness(f.folders, f.isBeside), f.keys, -f.lacking, f.likeness}
	}
	return []int{0, f.keys, nearness(f.folders, f.isBeside), -f.lacking, f.likeness}
}

func nearness(folders int, isBeside bool) int {
	if isBeside {
		return 2*folders + 1
	}
	return 2 * folders
}

// compareFits puts the better one first.
func compareFits(a, b fit) int {
	return cmp.Or(slices.Compare(b.rank(), a.rank()), strings.Compare(a.path, b.path))
}

// place gives each of the values to the templates that it is for, or says why it has none.
func (s *survey) place(all []*values) {
	isPlaced := map[string]bool{}
	var left []Unplaced
	for _, v := range all {
		templates, reason := s.templatesFor(v)
		for _, t := range templates {
			t.values, isPlaced[v.path] = append(t.values, v), true
		}
		if len(templates) == 0 && v.isCertain && reason != "" {
			left = append(left, Unplaced{v.reference(), reason})
		}
	}
	// Many other kinds of file have a part called parameters, so a part is named only if another was placed.
	for _, u := range left {
		if file, _, isPart := strings.Cut(u.File, "#/"); !isPart || isPlaced[file] {
			s.unplaced = append(s.unplaced, u)
		}
	}
	s.unplaced = slices.Compact(s.unplaced) // a samconfig file comes once for each environment
}

// templatesFor returns the templates that some values are for. If there are none, it may give a reason to show.
func (s *survey) templatesFor(v *values) (templates []*template, reason string) {
	if v.problem != "" {
		return nil, v.problem
	}
	for _, name := range v.templates {
		if t := s.byPath[name]; t != nil && t.isUsable {
			templates = []*template{t}
			break
		}
	}
	if templates == nil {
		templates, reason = s.choose(v)
	}
	if len(templates) > 0 && hasAny(sampleWords, without(words(path.Base(v.path)), words(templates[0].path))) {
		return nil, "its name says that it is an example"
	}
	return templates, reason
}

func (s *survey) choose(v *values) (templates []*template, reason string) {
	tied := s.bestFits(v)
	if len(tied) == 0 || tied[0].naming == 0 {
		if served := s.served(v); len(served) > 1 {
			return served, ""
		}
	}
	switch {
	case len(tied) == 1:
		return []*template{tied[0].template}, ""
	case len(tied) > 1:
		return nil, "it fits several templates, such as " + tied[0].path + " and " + tied[1].path
	case len(v.keys) == 0 && v.templates == nil:
		return nil, ""
	}
	return nil, "no template here fits it"
}

// bestFits returns the good fits of some values that have the highest rank, sorted by path.
func (x *index) bestFits(v *values) (best []fit) {
	fitOf, isGeneral, isTried := v.fitter(), isForAnyStack(v), map[*template]bool{}
	var rank []int
	for _, shelf := range x.shelves(v) {
		if best != nil && slices.Compare(shelf.rank, rank[:len(shelf.rank)]) < 0 {
			break
		}
		for _, t := range shelf.templates {
			if isTried[t] {
				continue
			}
			isTried[t] = true
			f := fitOf(t)
			switch order := slices.Compare(f.rank(), rank); {
			case order < 0 || !f.isGood(v, isGeneral):
			case order > 0:
				best, rank = []fit{f}, f.rank()
			default:
				best = append(best, f)
			}
		}
	}
	slices.SortFunc(best, compareFits)
	return best
}

// fitter returns a function that tells how well the values suit a template.
func (v *values) fitter() func(*template) fit {
	wordsBelow := map[int][]string{}
	return func(t *template) fit {
		folder, _ := path.Split(t.path)
		f := fit{
			template: t, keys: v.countGiven(t.parameters), lacking: len(t.required) - v.countGiven(t.required),
			folders: sharedFolders(t.path, v.path), isBeside: strings.HasPrefix(v.path, folder),
		}
		if wordsBelow[f.folders] == nil {
			wordsBelow[f.folders] = v.wordsBelow(f.folders)
		}
		below := wordsBelow[f.folders]
		f.likeness = len(t.name) - len(without(t.name, below))
		if hasInRow(withoutFillers(below), t.name) {
			f.naming = 2 * len(t.name)
		}
		if hasInRow(below, t.folderName) || f.isBeside && (f.naming > 0 || len(t.name) == 0 && t.folderName != nil) {
			f.naming++
		}
		return f
	}
}

func (v *values) countGiven(names []string) (count int) {
	for _, name := range names {
		if _, isGiven := slices.BinarySearch(v.keys, name); isGiven {
			count++
		}
	}
	return count
}

// isMostly reports whether a number of keys is most of those that the values have.
func (v *values) isMostly(keys int) bool { return 5*keys >= 4*len(v.keys) }

// isGood reports whether a fit is too close to be chance. IsGeneral is what isForAnyStack says of the values.
func (f fit) isGood(v *values, isGeneral bool) bool {
	isMost := v.isMostly(f.keys)
	givesEnough := 2*f.lacking <= len(f.required)
	switch {
	case f.naming > 0 && v.isCertain:
		return 2*f.keys >= len(v.keys)
	case !v.isCertain && !isMost || f.keys == 0:
		return false
	case f.naming > 0:
		return f.keys > 1 || hasStage(v.wordsBelow(0))
	case f.parent != nil: // the parent passes on the same keys
		return false
	case v.isCertain:
		return isMost && (givesEnough || f.keys >= 3) && (f.keys > 1 || f.isBeside || isGeneral)
	}
	return givesEnough && (f.keys >= 3 || isGeneral)
}

// isForAnyStack reports whether the name of some values says no more than where they are deployed, as prod.json does.
func isForAnyStack(v *values) bool {
	own := v.lastWords()
	isPlace := func(word string) bool { return isStage(word) || isRegion(word) || isIn(commonWords, word) }
	return (v.isCertain || len(own) > 0) && len(slices.DeleteFunc(own, isPlace)) == 0
}

// served returns the nearest templates that share one file: it has all that each needs, and little that none takes.
func (x *index) served(v *values) []*template {
	if !isForAnyStack(v) {
		return nil
	}
	fits := lists.Filter(lists.Map(x.nearest(v), v.fitter()), func(f fit) bool {
		return f.parent == nil && f.lacking == 0 && 2*f.keys >= len(f.parameters)
	})
	var declared []string
	for _, f := range fits {
		declared = append(declared, f.parameters...)
	}
	if !v.isMostly(v.countGiven(lists.Distinct(declared))) {
		return nil
	}
	slices.SortFunc(fits, compareFits)
	return lists.Map(fits, func(f fit) *template { return f.template })
}
