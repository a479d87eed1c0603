package lambda

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxCode bounds how much of a function's code is read.
const maxCode = 1 << 20

// CodeOf returns the source code of a function, as far as it is at hand: the module of a script and the modules
// beside it that it names, or the text files that a command names.
func CodeOf(function Function) string {
	switch f := function.(type) {
	case *Script:
		if f.Code != "" {
			return f.Code
		}
		module, endings := f.Module, []string{".js", ".mjs", ".cjs"}
		if f.Language == Python {
			module, endings = strings.ReplaceAll(module, ".", "/"), []string{".py"}
		}
		module = filepath.Join(f.Dir, module)
		var own, others []string
		for _, ending := range endings {
			own = append(own, module+ending, module+"/index"+ending, module+"/__init__"+ending)
		}
		code := readAll(own)
		entries, _ := os.ReadDir(filepath.Dir(module))
		for _, entry := range entries {
			name, ending := filepath.Join(filepath.Dir(module), entry.Name()), filepath.Ext(entry.Name())
			if slices.Contains(endings, ending) && !slices.Contains(own, name) &&
				strings.Contains(code, strings.TrimSuffix(entry.Name(), ending)) {
				others = append(others, name)
			}
		}
		return code + readAll(others)
	case *Command:
		names := slices.Clone(f.Words)
		for i, name := range names {
			if !filepath.IsAbs(name) {
				names[i] = filepath.Join(f.Dir, name)
			}
		}
		return readAll(names)
	}
	return ""
}

// readAll joins those of the files that hold text. One that is missing is reported when the function starts.
func readAll(names []string) string {
	var code strings.Builder
	for _, name := range names {
		info, err := os.Stat(name)
		if err == nil && info.Mode().IsRegular() && info.Size() <= int64(maxCode-code.Len()) {
			if text, err := os.ReadFile(name); err == nil && utf8.Valid(text) {
				code.Write(append(text, '\n'))
			}
		}
	}
	return code.String()
}
