package process

import (
	"slices"
	"testing"
)

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		"  a \t b ":             {"a", "b"},
		`a "b c" 'd "e"' ""`:    {"a", "b c", `d "e"`, ""},
		`a\ b "c\"d" 'e\' f"g"`: {"a b", `c"d`, `e\`, "fg"},
		`C:\tools\run.exe`:      {`C:\tools\run.exe`},
		`echo $HOME; ls | *`:    {"echo", "$HOME;", "ls", "|", "*"},
	} {
		if got, err := SplitWords(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and error %v, want %q", line, got, err, want)
		}
	}
}
