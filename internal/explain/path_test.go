package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnx/cfnx/internal/cli"
	"github.com/cfnx/cfnx/internal/testkit"
)

// TestPaths runs the cases of testdata/paths.txtar. CFNX_UPDATE=1 rewrites what they expect.
func TestPaths(t *testing.T) {
	name := testkit.Must(filepath.Abs("testdata/paths.txtar"))
	archive := testkit.Must(txtar.ParseFile(name))
	t.Chdir(t.TempDir())
	for i, file := range archive.Files {
		args := strings.Fields(file.Name)
		if len(args) == 1 {
			testkit.Must(0, os.WriteFile(file.Name, file.Data, 0o666))
			continue
		}
		var out strings.Builder
		args = append([]string{"explain", args[0], "--path"}, args[1:]...)
		if status := cli.Main(args, nil, &out, &out); status != 0 {
			fmt.Fprintf(&out, "exit status %d\n", status)
		}
		if testkit.Updating() {
			archive.Files[i].Data = []byte(out.String())
			testkit.Must(0, os.WriteFile(name, txtar.Format(archive), 0o666))
		} else if diff := cmp.Diff(string(file.Data), out.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file.Name, diff)
		}
	}
}

func FuzzPath(f *testing.F) {
	archive := testkit.Must(txtar.ParseFile("testdata/paths.txtar"))
	templates := map[string]string{}
	for _, file := range archive.Files {
		if args := strings.Fields(file.Name); len(args) == 1 {
			templates[file.Name] = string(file.Data)
		} else {
			f.Add(templates[args[0]], args[1])
		}
	}
	f.Fuzz(func(t *testing.T, template, path string) {
		_, stdout, stderr := run(t, template, "", "--path", path)
		if stdout+stderr == "" || strings.Contains(stderr, "[internal-error]") {
			t.Fatalf("got %q", stdout+stderr)
		}
	})
}

// BenchmarkExplain shows how both questions grow with the number of resources.
func BenchmarkExplain(b *testing.B) {
	const template = `Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Name
    - [%s]
    - ${Name}Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "jobs-${Name}"}}
`
	for _, size := range []int{500, 5000} {
		names := make([]string, size)
		for i := range names {
			names[i] = fmt.Sprint("n", i)
		}
		for _, args := range [][]string{
			{"--path", "Resources.${Name}Queue.Properties.QueueName"},
			{"--error", "Resource of type 'AWS::SQS::Queue' with identifier 'jobs-n499' already exists."},
		} {
			b.Run(fmt.Sprint(args[0], "/", size), func(b *testing.B) {
				for b.Loop() {
					run(b, fmt.Sprintf(template, strings.Join(names, ", ")), "", args...)
				}
			})
		}
	}
}
