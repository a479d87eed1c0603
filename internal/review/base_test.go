package review_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diff"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/review"
	"github.com/cfnx/cfnx/internal/source"
)

// templateText returns about 17 KB, with an include. The templates differ only in one comment.
func templateText(number, delay int) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "# Stack %d\nResources:\n  Alerts:\n", number)
	text.WriteString("    Fn::Transform: {Name: AWS::Include, Parameters: {Location: ../topic.yaml}}\n")
	for i := range 100 {
		fmt.Fprintf(&text, "  Queue%d:\n    Type: AWS::SQS::Queue\n    Properties:\n", i)
		fmt.Fprintf(&text, "      QueueName: !Sub ${AWS::StackName}-%d\n", i)
		fmt.Fprintf(&text, "      DelaySeconds: %d\n      Tags: [{Key: team, Value: storage}]\n", delay)
	}
	return []byte(text.String())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterRepository commits stacks/0.yaml and so on in a new working folder.
func enterRepository(t testing.TB, templates int) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	check(t, os.Mkdir("stacks", 0o777))
	check(t, os.WriteFile("topic.yaml", []byte("Type: AWS::SNS::Topic\n"), 0o666))
	for i := range templates {
		check(t, os.WriteFile(fmt.Sprintf("stacks/%d.yaml", i), templateText(i, 5), 0o666))
	}
	const commit = "-c gc.auto=0 -c user.name=test -c user.email=test@example.com commit -m first"
	for _, command := range []string{"init", "add .", commit} {
		check(t, exec.Command("git", strings.Fields(command)...).Run())
	}
}

func changedStacks(t testing.TB) []diff.Stack {
	r := &review.Review{Snapshot: deploy.Open(source.Disk{}, project.Options{}, nil)}
	defer r.Close()
	stacks, err := r.Base(t.Context(), "HEAD", nil)
	check(t, err)
	return stacks
}

func TestEachOfManySimilarTemplatesIsFoundAfterAMove(t *testing.T) {
	const count = 60
	enterRepository(t, count)
	check(t, os.RemoveAll("stacks"))
	check(t, os.Mkdir("moved", 0o777))
	origins := map[string]string{}
	for i := range count {
		name := fmt.Sprintf("stack-%d.yaml", i*7%count)
		origins[name] = fmt.Sprintf("%d.yaml", i)
		check(t, os.WriteFile("moved/"+name, templateText(i, 9), 0o666))
	}
	stacks := changedStacks(t)
	if len(stacks) != count {
		t.Fatalf("got %d stacks, want %d", len(stacks), count)
	}
	for _, stack := range stacks {
		if want := origins[filepath.Base(stack.Template)]; filepath.Base(stack.MovedFrom) != want {
			t.Errorf("%s moved from %q, want %s", stack.Template, stack.MovedFrom, want)
		}
	}
}

func BenchmarkBaseWithOneChange(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			enterRepository(b, count)
			check(b, os.WriteFile("stacks/7.yaml", templateText(7, 9), 0o666))
			for b.Loop() {
				if stacks := changedStacks(b); len(stacks) != 1 {
					b.Fatalf("got %d stacks, want 1", len(stacks))
				}
			}
		})
	}
}
