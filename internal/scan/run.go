package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/limit"
	"github.com/cfnx/cfnx/internal/process"
	"github.com/cfnx/cfnx/internal/source"
)

// A folder is the temporary one of a scan.
type folder string

func (f folder) input() string  { return filepath.Join(string(f), "expansions") }
func (f folder) output() string { return filepath.Join(string(f), "report") }

// write puts the documents in the folder, and returns their paths.
func (f folder) write(documents []*document) (paths []string, err error) {
	for _, d := range documents {
		path := filepath.Join(f.input(), filepath.FromSlash(d.name))
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(d.text), 0o600))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, os.Mkdir(f.output(), 0o700)
}

// inside returns a text with the paths of the documents shortened to their names.
func (f folder) inside(text string) string {
	return strings.ReplaceAll(text, f.input()+string(filepath.Separator), "")
}

// nameOf returns the name of a document from any path by which a scanner may give it.
func (f folder) nameOf(path string) string {
	if _, name, found := strings.Cut(path, filepath.Base(string(f))+"/"); found {
		_, path, _ = strings.Cut(name, "/")
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, "./"), "/")
}

// A boundedBuffer refuses what is past the limit, which ends the program that prints it.
type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > limit.ScannerReport {
		return 0, io.ErrShortBuffer
	}
	return b.text.Write(data)
}

func (s *Scanner) command(f folder, paths []string) *exec.Cmd {
	var words []string
	fill := strings.NewReplacer(folderWord, f.input(), outputWord, f.output())
	for _, word := range slices.Concat(s.first, s.arguments, s.last) {
		if word == filesWord {
			words = append(words, paths...)
		} else {
			words = append(words, fill.Replace(word))
		}
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = append(os.Environ(), s.environment...)
	return cmd
}

// run starts the scanner once for all the files. If the problem is an error, the report may be nil.
func (s *Scanner) run(ctx context.Context, f folder, paths []string) (found *report, problem *diag.Diagnostic) {
	var printed boundedBuffer
	cmd, program := s.command(f, paths), s.first[0]
	cmd.Stdout = &printed
	p, err := process.Start(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, failure("%s is not on PATH", program).Helpf("install it, or add its folder to PATH")
	} else if err != nil {
		return nil, failure("cannot run %s: %v", program, err)
	}
	select {
	case <-p.Exited:
	case <-ctx.Done():
	}
	said, text := p.Stop(), io.Reader(bytes.NewReader(printed.text.Bytes()))
	if s.report != "" {
		if file, err := os.Open(filepath.Join(f.output(), s.report)); err == nil {
			defer file.Close()
			text = io.LimitReader(file, limit.ScannerReport)
		}
	}
	found, err = readReport(text)
	if s.report != "" || err != nil {
		said = printed.text.String() + "\n" + said
	}
	switch status := p.State.ExitCode(); {
	case err != nil && s.lacksSARIF != "" && strings.Contains(said, s.lacksSARIF):
		return nil, failure("this %s cannot write SARIF", program).Helpf("install it as %s[sarif]", program)
	case status < 0 || s.statuses != nil && !slices.Contains(s.statuses, status) ||
		status != 0 && (err != nil || !found.hasResults()):
		problem = failure("%s ended with %s", program, p.State)
	case err != nil:
		problem = failure("%s gave no report in SARIF: %v", program, err)
	case found.hasFailed():
		problem = failure("%s reports that its run failed", program)
	case s.review != nil:
		problem = s.review(s, said, len(paths))
	}
	if problem == nil {
		return found, nil
	}
	if problem.Severity() == diag.Error {
		problem = problem.Detail("said", cmp.Or(diag.LastLines(strings.TrimSpace(f.inside(said))), "nothing"))
	}
	return found, problem
}

func failure(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.ScannerFailed, source.Span{}, format, args...)
}
