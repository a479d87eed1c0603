package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cfnx/cfnx/internal/lsp/lsptest"
)

// A session is a language server with one open template, a.yaml.
type session struct {
	*lsptest.Client
	server    *exec.Cmd
	uri, text string
	version   int
	// published gets the version of each set of diagnostics. first is how long those of version 1 took.
	published chan int
	first     time.Duration
}

func startSession(cfnx, dir string) *session {
	name := filepath.Join(dir, "a.yaml")
	s := &session{server: exec.Command(cfnx, "lsp"), version: 1, published: make(chan int, 100)}
	s.uri, s.text = "file://"+filepath.ToSlash(name), string(must(os.ReadFile(name)))
	start := time.Now()
	root := lsptest.Object{"rootUri": "file://" + filepath.ToSlash(dir)}
	s.Client = must(lsptest.Start(s.server, root, func(_ string, params json.RawMessage) any {
		var diagnostics struct{ Version int }
		must(0, json.Unmarshal(params, &diagnostics))
		s.published <- diagnostics.Version
		return nil
	}))
	must(0, s.Open(s.uri, s.text))
	<-s.published
	s.first = time.Since(start)
	return s
}

func (s *session) positionOf(text string, shift int) lsptest.Object {
	before, _, _ := strings.Cut(s.text, text)
	column := len(before) - strings.LastIndex(before, "\n") - 1
	return lsptest.Object{"line": strings.Count(before, "\n"), "character": column + shift}
}

// edit misspells a property or corrects it again, and waits for the diagnostics.
func (s *session) edit() {
	s.version++
	letter := lsptest.Object{"start": s.positionOf("Statistic:", 0), "end": s.positionOf("Statistic:", 1)}
	must(0, s.Edit(s.uri, s.version, letter, "SZ"[(s.version+1)%2:][:1]))
	for <-s.published != s.version {
		continue
	}
}

func (s *session) hover() {
	var hover lsptest.Object
	at := lsptest.Object{"textDocument": lsptest.Object{"uri": s.uri}, "position": s.positionOf("!FindInMap", 1)}
	if must(0, s.Ask("textDocument/hover", at, &hover)); hover == nil {
		panic("the hover is empty")
	}
}

func (s *session) stop() {
	must(0, s.Stop())
	must(0, s.server.Wait())
}

// peakMemory returns what Linux says of the server.
func (s *session) peakMemory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.server.Process.Pid)) // other systems have none
	var kilobytes int
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kilobytes); err != nil {
		return "not known"
	}
	return fmt.Sprintf("%d MB", kilobytes/1000)
}

// medianOf runs work count times, each time after prepare, which is not timed.
func medianOf(count int, prepare, work func()) string {
	times := make([]time.Duration, count)
	for i := range times {
		prepare()
		start := time.Now()
		work()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return milliseconds(times[count/2])
}

func printEditorTable(cfnx string) {
	const edits, repeats = 10_000, 200
	nothing := func() {}
	alone, among := writeInputs(service(100)), writeInputs(repository(1000))
	defer os.RemoveAll(alone)
	defer os.RemoveAll(among)
	fmt.Print("\n| The language server, on a template of 100 resources | Result |\n|---|--:|\n")
	row := func(name, result string) { fmt.Printf("| %s | %s |\n", name, result) }
	s := startSession(cfnx, alone)
	row("From the start of the process to the first diagnostics", milliseconds(s.first))
	row("From an edit to its diagnostics", medianOf(edits, nothing, s.edit))
	row("A whole `cfnx validate` process, for comparison", medianOf(repeats, nothing, func() {
		run(alone, cfnx, "validate a.yaml", 0)
	}))
	row("A hover", medianOf(repeats, nothing, s.hover))
	row("The first hover after an edit", medianOf(repeats, s.edit, s.hover))
	row("Peak memory after 10,000 edits", s.peakMemory())
	s.stop()
	s = startSession(cfnx, among)
	row("The first diagnostics, among 1,000 templates", milliseconds(s.first))
	row("From an edit to its diagnostics, among 1,000 templates", medianOf(repeats, nothing, s.edit))
	s.stop()
}
