package scaffold

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/lists"
	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
)

// draftAndPlan drafts a project file, and reads it as the other commands do. Neither may give an error.
func draftAndPlan(t *testing.T, files map[string][]byte) (*Draft, *deploy.Graph) {
	t.Helper()
	options := project.Options{Root: "."}
	draft, err := Write(t.Context(), deploy.Open(source.Memory(files), options, nil), false)
	if err != nil {
		t.Fatal(err)
	}
	files["cfnx.yaml"] = []byte(draft.Text)
	g, err := deploy.Open(source.Memory(files), options, nil).Plan(t.Context(), nil, false)
	if err != nil || len(g.Errors)+len(g.Problems) > 0 {
		t.Fatalf("%v %v in\n%s", err, g, draft.Text)
	}
	listed := map[string]bool{}
	for _, d := range g.Deployments {
		listed[filepath.ToSlash(d.Source.Name)] = true
		if problems := d.Evaluate(t.Context(), nil).Diagnostics(); diag.HasErrors(problems) {
			t.Errorf("%v in\n%s", problems, draft.Text)
		}
	}
	want := slices.Sorted(slices.Values(draft.Stacks))
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(listed))); diff != "" {
		t.Errorf("-stacks +listed:\n%s\n%s", diff, draft.Text)
	}
	return draft, g
}

// Each archive is a repository. Its last file is the project file that is wanted, from the line after the version.
func TestRepositories(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(stem(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files, want := map[string][]byte{}, &archive.Files[len(archive.Files)-1]
			for _, file := range archive.Files[:len(archive.Files)-1] {
				files[file.Name] = file.Data
			}
			draft, _ := draftAndPlan(t, files)
			_, got, _ := strings.Cut(draft.Text, "version: 1\n\n")
			if os.Getenv("CFNX_UPDATE") != "" {
				want.Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

// However globs and shared environments shorten the file, each stack gets the values that were made for it.
func TestShorteningKeepsEachDeployment(t *testing.T) {
	const body = "Parameters: {Owner: {Type: String}}\nResources: {Queue: {Type: AWS::SQS::Queue}}\n"
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		layouts := []string{"%[1]s/%[2]s-%[3]s.json", "%[1]s/params/%[3]s/%[2]s.json", "values/%[3]s.%[2]s.json"}
		layouts = layouts[random.IntN(len(layouts)):]
		files, want := map[string][]byte{}, map[string]string{}
		for i := range 1 + random.IntN(12) {
			dir, name := pick(".", "a", "a/b", "c/b", "d[1]", "e f, g", "c#", "*", "{x}"), fmt.Sprint("unit", i)
			template, layout := path.Join(dir, name+pick(".yaml", ".yaml", ".yml")), pick(layouts...)
			files[template] = []byte(body)
			for environment := range strings.FieldsSeq(pick("", "dev", "dev prod", "dev prod")) {
				key := template + " in " + environment
				want[key] = key
				files[path.Clean(fmt.Sprintf(layout, dir, name, environment))] =
					fmt.Appendf(nil, `{"Parameters": {"Owner": %q}}`, key)
			}
		}
		draft, g := draftAndPlan(t, files)
		got := map[string]string{}
		for _, d := range g.Deployments {
			for _, given := range d.Settings.Parameters {
				got[filepath.ToSlash(d.Source.Name)+" in "+d.Environment] += given.Value
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d, -want +got:\n%s\n%s", seed, diff, draft.Text)
		}
	}
}

// The index only saves time: it gives the fits that comparing the values with every template gives.
func TestTheIndexFindsTheBestFits(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		somePath := func(extension string) string {
			folder := func() string { return pick("", "", "app", "db", "app-db", "templates", "prod") }
			return path.Join(folder(), folder(), pick("app", "db", "app-db", "main", "db-dev", "dev", "x")+extension)
		}
		someKeys := func() []string {
			return lists.Filter(strings.Fields("A B C D E F"), func(string) bool { return random.IntN(4) > 0 })
		}
		files := map[string][]byte{}
		for range 1 + random.IntN(10) {
			declare := func(key string) string { return key + ": {Type: String" + pick("", ", Default: x") + "}" }
			files[somePath(".yaml")] = fmt.Appendf(nil, "Parameters: {%s}\nResources: {Queue: {Type: AWS::SQS::Queue}}",
				strings.Join(lists.Map(someKeys(), declare), ", "))
		}
		s := &survey{Snapshot: deploy.Open(source.Memory(files), project.Options{Root: "."}, nil)}
		s.findTemplates(t.Context(), slices.Sorted(maps.Keys(files)), func(string) bool { return true })
		v := &values{path: somePath(".json"), keys: someKeys(), isCertain: random.IntN(3) > 0}
		if v.keys == nil {
			continue
		}

		isGood := func(f fit) bool { return f.isGood(v, isForAnyStack(v)) }
		good := lists.Filter(lists.Map(s.templates, v.fitter()), isGood)
		slices.SortFunc(good, compareFits)
		want := lists.Filter(good, func(f fit) bool { return slices.Equal(f.rank(), good[0].rank()) })
		if got := newIndex(s.templates).bestFits(v); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	const body = "Parameters: {Stage: {Type: String}}\nResources: {Queue: {Type: AWS::SQS::Queue}}\n"
	layouts := [][3]string{
		{"by folder", "team%d/template.yaml", "team%d/dev.json"},
		{"by keys", "team%d/app.yaml", "team%d/dev.json"},
		{"by one name", "team%d/infra/app.yaml", "team%d/params/app-dev.json"},
		{"by many names", "templates/app%d.yaml", "params/app%d-dev.json"},
	}
	for _, layout := range layouts {
		for _, count := range []int{100, 1000} {
			files := map[string][]byte{}
			for i := range count {
				files[fmt.Sprintf(layout[1], i)] = []byte(body)
				files[fmt.Sprintf(layout[2], i)] = []byte(`{"Parameters": {"Stage": "dev"}}`)
			}
			b.Run(fmt.Sprint(layout[0], "/", count), func(b *testing.B) {
				for b.Loop() {
					snapshot := deploy.Open(source.Memory(files), project.Options{Root: "."}, nil)
					if _, err := Write(b.Context(), snapshot, false); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
