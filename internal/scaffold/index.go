package scaffold

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
)

// An index finds the templates that may fit some values, so that the values need not be compared with all of them.
// Its lists are sorted by path, which keeps the templates under a folder together.
type index struct {
	// declaring has the templates by the name of each of their parameters, and called by their names.
	declaring, called map[string][]*template
	labelled          map[label][]*template
	// isName has the names of the templates and of their folders. The longest of them has maxWords words.
	isName   map[string]bool
	maxWords int
}

// A label is what the path of some values may say of a template: its name, and the name of its folder or that the
// values are beside it. A part is "" if the path does not say it.
type label struct{ name, place string }

// beside returns the place of the templates that are directly in a folder. No folder has it as its name.
func beside(folder string) string { return "/" + folder }

func newIndex(templates []*template) *index {
	x := &index{
		declaring: map[string][]*template{}, called: map[string][]*template{},
		labelled: map[label][]*template{}, isName: map[string]bool{},
	}
	usable := lists.Filter(templates, func(t *template) bool { return t.isUsable })
	slices.SortFunc(usable, func(a, b *template) int { return strings.Compare(a.path, b.path) })
	for _, t := range usable {
		for _, key := range t.parameters {
			x.declaring[key] = append(x.declaring[key], t)
		}
		name, folderName := strings.Join(t.name, " "), strings.Join(t.folderName, " ")
		if key := strings.ReplaceAll(cmp.Or(name, folderName), " ", "-"); key != "" {
			x.called[key] = append(x.called[key], t)
		}
		folder, _ := path.Split(t.path)
		labels := []label{{name, ""}, {"", folderName}, {name, folderName}, {name, beside(folder)}}
		for _, l := range lists.Distinct(labels) {
			x.labelled[l] = append(x.labelled[l], t)
		}
		x.isName[name], x.isName[folderName] = true, true
		x.maxWords = max(x.maxWords, len(t.name), len(t.folderName))
	}
	return x
}

// sharing returns the templates that declare each key of some values, the rarest key first.
// Values that have no keys can fit only by name, and only by the whole of one.
func (x *index) sharing(v *values) [][]*template {
	if len(v.keys) == 0 {
		return [][]*template{x.called[strings.Join(slices.DeleteFunc(v.lastWords(), isStage), "-")]}
	}
	byKey := lists.Map(v.keys, func(key string) []*template { return x.declaring[key] })
	slices.SortFunc(byKey, func(a, b []*template) int { return len(a) - len(b) })
	return byKey
}

// nearest returns the templates that share a key with some values, and have the most folders in common with them.
func (x *index) nearest(v *values) []*template {
	sharing := x.sharing(v)
	for _, folder := range slices.Backward(foldersOf(v.path)) {
		within := func(templates []*template) []*template { return under(folder, templates) }
		if found := slices.Concat(lists.Map(sharing, within)...); len(found) > 0 {
			return lists.Distinct(found)
		}
	}
	return nil
}

// A shelf is some templates, and the start of the highest rank that they are there for.
type shelf struct {
	templates []*template
	rank      []int
}

// shelves returns the shelves for some values, the highest first. Each template that is a good fit is on a shelf
// whose rank is at least its own.
func (x *index) shelves(v *values) (shelves []shelf) {
	sharing := x.sharing(v)
	if len(v.keys) == 0 {
		return []shelf{{templates: sharing[0]}}
	}
	if len(sharing[len(sharing)/2]) == 0 { // no template has even half of the keys
		return nil
	}
	for depth, folder := range foldersOf(v.path) {
		add := func(templates []*template, rank ...int) {
			if templates = under(folder, templates); len(templates) > 0 {
				shelves = append(shelves, shelf{templates, append(rank, nearness(depth, true))})
			}
		}
		below := v.wordsBelow(depth)
		places := append(x.namesIn(below), beside(folder))
		for _, name := range append(x.namesIn(withoutFillers(below)), "") {
			naming := 2 * len(strings.Fields(name))
			if name != "" {
				add(x.labelled[label{name, ""}], naming)
			}
			for _, place := range places {
				add(x.labelled[label{name, place}], naming+1)
			}
		}
		// A template that is not on the shelf of a rarer key lacks that key.
		for rarer, declaring := range sharing {
			if keys := len(v.keys) - rarer; v.isMostly(keys) {
				add(declaring, 0, keys)
			}
		}
	}
	slices.SortFunc(shelves, func(a, b shelf) int { return slices.Compare(b.rank, a.rank) })
	return shelves
}

// namesIn returns the names of templates and of their folders that some words have in a row.
func (x *index) namesIn(words []string) (names []string) {
	for start := range words {
		for end := start + 1; end <= min(len(words), start+x.maxWords); end++ {
			if row := strings.Join(words[start:end], " "); x.isName[row] {
				names = append(names, row)
			}
		}
	}
	return lists.Distinct(names)
}

// foldersOf returns the folders that a path is under, each with its last slash. The first is "".
func foldersOf(name string) []string {
	folders := []string{""}
	for i := range len(name) {
		if name[i] == '/' {
			folders = append(folders, name[:i+1])
		}
	}
	return folders
}

// under returns the part of a sorted list that is under a folder.
func under(folder string, templates []*template) []*template {
	start := sort.Search(len(templates), func(i int) bool { return templates[i].path >= folder })
	rest := templates[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].path, folder) })]
}
