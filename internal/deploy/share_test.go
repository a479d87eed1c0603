package deploy

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/cfnx/cfnx/internal/project"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/testkit"
)

func TestWorkIsSharedUnlessItUsesWhatDiffers(t *testing.T) {
	const root = "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}}"
	config := "stacks:\n- template: root.yaml\n  environments:\n"
	for i := range 4 {
		config += fmt.Sprintf("    e%d: {region: eu-west-1, account-id: '11111111111%[1]d'}\n", i)
	}
	for name, runs := range map[string]int64{"AWS::Region": 1, "AWS::StackName": 1, "AWS::AccountId": 4} {
		files := source.Memory(map[string][]byte{"cfnx.yaml": []byte(config), "root.yaml": []byte(root),
			"child.yaml": []byte("Resources: {A: {Type: Custom::A, Properties: {Name: !Ref " + name + "}}}")})
		g := testkit.Must(Open(files, project.Options{}, nil).Plan(t.Context(), nil, false))
		document, _ := g.Deployments[0].Source.Parse()
		var count atomic.Int64
		work := func(watched []*Deployment) (*Expansion, int) {
			count.Add(1)
			x := watched[0].ExpandNested(t.Context(), nil)
			return x, x.Size()
		}
		expansions := Run(t.Context(), g, "", func(d *Deployment) *Expansion {
			shared, _ := Share(t.Context(), name, []*Deployment{d}, work)
			return shared.CopyFor(t.Context(), d)
		})
		for i, x := range expansions {
			d, child := g.Deployments[i], x.Child("Child")
			if parent, _ := child.Parent(); x.Deployment != d || parent != x || child.Deployment.Parent != d ||
				child.Deployment.Environment != d.Environment || child.Deployment.Address()[0] != d.Address()[0] {
				t.Errorf("with %s, %s got the stacks of another deployment", name, d.Environment)
			}
		}
		if count.Load() != runs {
			t.Errorf("with %s the work ran %d times, and not %d", name, count.Load(), runs)
		}
		runtime.KeepAlive(document)
	}
}
