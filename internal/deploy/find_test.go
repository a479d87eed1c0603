package deploy_test

import (
	"io/fs"
	"testing"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/source"
)

type forbidden struct{ source.FS }

func (forbidden) Open(name string) (*source.Opened, error) {
	return nil, source.Unreadable(name, fs.ErrPermission)
}

func TestAFileThatMayNotBeReadIsNotPassedOver(t *testing.T) {
	if !deploy.IsTemplateFile(forbidden{}, "app.yaml") || deploy.IsTemplateFile(forbidden{}, "app.key") {
		t.Error("only the YAML file may be a template")
	}
}
