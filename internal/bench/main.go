// Command bench times cfnx as a whole process, and prints the tables of docs/performance.md.
//
// Usage: bench CFNX FLOOR [PATTERN], where PATTERN picks the jobs whose name contains it, or is "lsp".
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Each job runs for at least minDuration, and at least minRuns times.
const (
	minDuration = 2 * time.Second
	minRuns     = 3
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: bench CFNX FLOOR [PATTERN]")
	}
	cfnx, floor := must(filepath.Abs(os.Args[1])), must(filepath.Abs(os.Args[2]))
	unwanted := func(j job) bool { return !strings.Contains(j.name, strings.Join(os.Args[3:], " ")) }

	fmt.Print("| Job | Time | Parsing alone | Ratio |\n|---|--:|--:|--:|\n")
	for _, j := range slices.DeleteFunc(usualJobs(), unwanted) {
		times := j.measure(j.size, cfnx, floor)
		j.printRow(times[0], times[1], fmt.Sprintf("%.2f", float64(times[0])/float64(times[1])))
	}
	fmt.Print("\n| Job | Time | At ten times the size | Growth |\n|---|--:|--:|--:|\n")
	for _, j := range slices.DeleteFunc(growthJobs(), unwanted) {
		usual, large := j.measure(j.size, cfnx, "")[0], j.measure(10*j.size, cfnx, "")[0]
		j.printRow(usual, large, fmt.Sprintf("%.1f", float64(large)/float64(usual)))
	}
	if !unwanted(job{name: "lsp"}) {
		printEditorTable(cfnx)
	}
}

func (j job) printRow(first, second time.Duration, ratio string) {
	fmt.Printf("| "+j.name+" | %s | %s | %s |\n", j.size, milliseconds(first), milliseconds(second), ratio)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func milliseconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}

// measure returns the median time of the job and, if floor is given, of that program. Their runs alternate,
// so that a busy machine slows both.
func (j job) measure(size int, cfnx, floor string) (medians [2]time.Duration) {
	dir := writeInputs(j.inputs(size))
	defer os.RemoveAll(dir)
	if strings.Contains(j.args, "--base") { // It needs a commit, and a change after that.
		run(dir, "git", "init -q", 0)
		run(dir, "git", "add . :!b.txt", 0)
		run(dir, "git", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm start", 0)
		run(dir, "mv", "b.txt a.yaml", 0)
	}
	var times [2][]time.Duration
	for start := time.Now(); len(times[0]) < minRuns || time.Since(start) < minDuration; {
		times[0] = append(times[0], run(dir, cfnx, "--region eu-west-1 --account-id 111122223333 "+j.args, j.status))
		if floor != "" {
			times[1] = append(times[1], run(dir, floor, "a.yaml", 0))
		}
	}
	for i, samples := range times {
		slices.Sort(samples)
		if len(samples) > 0 {
			medians[i] = samples[len(samples)/2]
		}
	}
	return medians
}

// writeInputs returns a new folder with the files.
func writeInputs(inputs files) (dir string) {
	dir = must(os.MkdirTemp("", "cfnx-bench"))
	for name, text := range inputs {
		name = filepath.Join(dir, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o777)))
	}
	return dir
}

// run times one process. Its arguments may end in <FILE, for its standard input.
func run(dir, program, args string, status int) time.Duration {
	args, input, redirected := strings.Cut(args, "<")
	command := exec.Command(program, strings.Fields(args)...)
	command.Dir = dir
	if redirected {
		file := must(os.Open(filepath.Join(dir, input)))
		defer file.Close()
		command.Stdin = file
	}
	start := time.Now()
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		log.Panicf("%s %s: %v, want exit status %d", program, args, err, status)
	}
	return time.Since(start)
}
