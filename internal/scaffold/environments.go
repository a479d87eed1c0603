package scaffold

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/params"
)

// defaultName is the environment of values that name no other. The SAM CLI has the same one.
const defaultName = "default"

// An environment is what the project file says under one name, for a stack or for all that share it.
type environment struct {
	name, region              string
	files, open, placeholders []string
}

// nameEnvironments sorts a template's values into environments.
func (t *template) nameEnvironments() {
	var common []*values
	byName := map[string][]*values{}
	for _, v := range t.values {
		name := cmp.Or(v.environment, t.environmentOf(v))
		if own := t.ownWords(v); v.templates == nil && !hasStage(own) && hasAny(commonWords, own) {
			common = append(common, v)
		} else {
			byName[name] = append(byName[name], v)
		}
	}
	// Beside the files of several environments, one with no name that gives other keys is common to them.
	if plain := byName[defaultName]; len(byName) > 1 && len(plain) == 1 && plain[0].templates == nil {
		others := lists.Filter(t.values, func(v *values) bool { return v != plain[0] })
		if len(without(t.required, keysOf(others))) > len(without(t.required, keysOf(t.values))) {
			common = append(plain, common...)
			delete(byName, defaultName)
		}
	}
	if len(byName) == 0 && len(common) > 0 {
		byName[defaultName] = nil
	}
	distinct := map[string][]*values{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t.tellApart(name, byName[name], distinct)
	}
	// A parameter that one environment lacks and another has is more likely forgotten than left to a pipeline.
	open := without(t.required, keysOf(t.values))
	for _, name := range slices.SortedFunc(maps.Keys(distinct), compareEnvironments) {
		e, texts := &environment{name: name, open: open}, map[string]string{}
		for _, v := range slices.Concat(common, distinct[name]) {
			e.files = append(e.files, v.reference())
			maps.Copy(texts, v.texts)
			if own := v.wordsBelow(0); slices.ContainsFunc(own, isRegion) {
				e.region = own[slices.IndexFunc(own, isRegion)]
			}
		}
		e.placeholders = lists.Filter(slices.Sorted(maps.Keys(texts)), func(key string) bool {
			p := t.declared.Lookup(key)
			return isPlaceholder(texts[key]) || p != nil && params.IsBlank(texts[key]) && !p.Accepts(texts[key])
		})
		t.environments = append(t.environments, e)
	}
}

func keysOf(all []*values) (keys []string) {
	for _, v := range all {
		keys = append(keys, v.keys...)
	}
	return keys
}

// ownWords returns the words in the path of some values that do not come from the template's path.
func (t *template) ownWords(v *values) []string {
	return without(withoutFillers(v.wordsBelow(sharedFolders(t.path, v.path))), t.name, t.folderName)
}

// environmentOf returns the usual name of an environment that the path of some values has. The path may share it
// with the template, as in prod/app.yaml.
func (t *template) environmentOf(v *values) string {
	folders := strings.Split(strings.ToLower(path.Dir(v.path)), "/")
	for _, own := range [][]string{t.ownWords(v), words(path.Base(v.path)), folders} {
		if at := slices.IndexFunc(own, isStage); at >= 0 {
			if at > 0 && isIn(" pre non ", own[at-1]) {
				return own[at-1] + own[at]
			}
			return own[at]
		}
	}
	return defaultName
}

// tellApart adds values that would have the same environment. If they give the same keys, they are different
// deployments, and the words in which their paths differ go into their names.
func (t *template) tellApart(name string, all []*values, distinct map[string][]*values) {
	keys := keysOf(all)
	overlap := len(lists.SortedSet(keys)) < len(keys)
	if len(all) < 2 || !overlap && all[0].templates == nil {
		distinct[name] = append(distinct[name], all...)
		return
	}
	shared := all[0].wordsBelow(0)
	for _, v := range all {
		shared = without(shared, without(shared, v.wordsBelow(0)))
	}
	for _, v := range all {
		parts := without(withoutFillers(v.wordsBelow(0)), shared, []string{name})
		if name != defaultName || len(parts) == 0 {
			parts = slices.Insert(parts, 0, name)
		}
		own := cmp.Or(v.environment, strings.Join(parts, "-"))
		distinct[own] = append(distinct[own], v)
	}
}
