package docs_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnx/cfnx/docs"
	"github.com/cfnx/cfnx/internal/cli/clitest"
	"github.com/cfnx/cfnx/internal/testkit"
	"github.com/cfnx/cfnx/transform"
)

var update = flag.Bool("update", false, "rewrite the output in console blocks")

func TestMain(m *testing.M) { clitest.Main(m) }

func pages() []string {
	guides, others := testkit.Must(filepath.Glob("*.md")), testkit.Must(filepath.Glob("*/*.md"))
	return slices.Concat(guides, others, []string{"../README.md"})
}

// TestPages runs the commands in each page's console blocks, and compares what they print.
func TestPages(t *testing.T) {
	for _, name := range pages() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := string(testkit.Must(os.ReadFile(name)))
			needs := map[string]string{"sh": "$ ", "git": "$ git ", "python3": "python:", "node": "node:"}
			for program, spec := range needs {
				if _, err := exec.LookPath(program); err != nil && strings.Contains(page, spec) {
					t.Skipf("%s is not on PATH", program)
				}
			}
			sections := []string{page}
			if filepath.Dir(name) == "diagnostics" {
				sections = strings.SplitAfter(page, "\n## ")
			}
			got := ""
			for _, section := range sections {
				got += runBlocks(t, section)
			}
			if *update {
				testkit.Must(0, os.WriteFile(name, []byte(got), 0o666))
			} else if diff := cmp.Diff(strings.Split(page, "\n"), strings.Split(got, "\n")); diff != "" {
				t.Errorf("the page (-) differs from what its commands print (+); `make docs` rewrites it:\n%s", diff)
			}
		})
	}
}

var fenced = regexp.MustCompile("(?ms)^```(\\w+)(?: (\\S+))?\n(.*?)^```$")

// runBlocks returns text with the real output in its console blocks.
func runBlocks(t *testing.T, text string) string {
	dir := t.TempDir()
	testkit.Must(0, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	return fenced.ReplaceAllStringFunc(text, func(block string) string {
		parts := fenced.FindStringSubmatch(block)
		language, file, body := parts[1], parts[2], parts[3]
		if file != "" {
			testkit.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o777))
			testkit.Must(0, os.WriteFile(filepath.Join(dir, file), []byte(body), 0o666))
		}
		if language != "console" {
			return block
		}
		transcript := ""
		for line := range strings.Lines(body) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				transcript += line + strings.ReplaceAll(run(dir, command), dir, "/project")
			}
		}
		return "```console\n" + transcript + "```"
	})
}

func run(dir, command string) string {
	shell := exec.Command("sh", "-c", command)
	shell.Dir = dir
	shell.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	output, _ := shell.CombinedOutput() // many examples fail on purpose, and the output says how
	return string(output)
}

func TestEveryCodeHasAnEntryThatShowsIt(t *testing.T) {
	entries := docs.Entries()
	for _, code := range transform.Codes() {
		// No input should bring about an internal error.
		if entries[code] == "" || code != "internal-error" && !strings.Contains(entries[code], "["+code+"]") {
			t.Errorf("%s has no entry whose example prints it", code)
		}
		delete(entries, code)
	}
	for code := range entries {
		t.Errorf("%s has an entry, but is not in the table of codes", code)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, name := range pages() {
		for _, match := range link.FindAllStringSubmatch(prose(name), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", name, target, anchor)
			}
		}
	}
}

// prose returns a page without its examples.
func prose(name string) string {
	return fenced.ReplaceAllString(string(testkit.Must(os.ReadFile(name))), "")
}

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(name string) (names []string) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for _, match := range heading.FindAllStringSubmatch(prose(name), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}
