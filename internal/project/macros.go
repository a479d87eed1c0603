package project

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cfnx/cfnx/internal/diag"
	"github.com/cfnx/cfnx/internal/macrostack"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/macros"
)

// handlers are the macros of a run. Versions of the tree that name the same handler share its process.
type handlers struct {
	bySpec memo.Map[[3]string, macros.Macro]
	mutex  sync.Mutex
	opened []macros.Registry
}

func (h *handlers) open(name, spec, dir string) (macros.Macro, error) {
	return h.bySpec.Get([3]string{name, spec, dir}, func() (macros.Macro, error) {
		macro, err := macros.Open(macros.Handler{Spec: spec, Dir: dir})
		if err == nil {
			h.keep(macros.Registry{name: macro})
		}
		return macro, err
	})
}

func (h *handlers) keep(registry macros.Registry) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.opened = append(h.opened, registry)
}

func (h *handlers) close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var errs []error
	for _, registry := range h.opened {
		errs = append(errs, registry.Close())
	}
	h.opened = nil
	return errors.Join(errs...)
}

// loadMacros registers, in rising precedence, the macros of the project file, --macros-from and --macro.
func (p *Project) loadMacros(declared []config.Named, diags *diag.Collector) error {
	p.macros, p.withheld = macros.Registry{}, map[string]config.Named{}
	for _, name := range p.Options.MacrosFrom {
		file, err := p.loadNamed(name)
		if err != nil {
			return err
		}
		embedded := p.Files
		if p.confineOnDisk(name) != nil { // macros often have a repository of their own
			embedded = p.WorkTree.Within(source.FindRoot(p.WorkTree, filepath.Dir(name)))
		}
		registry := macrostack.Read(file, embedded, p.WorkTree, diags)
		p.handlers.keep(registry)
		maps.Copy(p.macros, registry)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Options.Handlers)) {
		macro, err := p.handlers.open(name, p.Options.Handlers[name], p.Options.HandlerDir)
		if err != nil {
			return fmt.Errorf("--macro %s: %w", name, err)
		}
		p.macros[name] = macro
	}
	maps.Copy(p.macros, p.Options.Macros)
	for _, macro := range declared {
		switch {
		case p.macros[macro.Name] != nil:
		case p.Options.AllowMacros:
			p.allow(macro, diags)
		default:
			p.withheld[macro.Name] = macro
		}
	}
	return nil
}

func (p *Project) allow(declared config.Named, diags *diag.Collector) {
	if code := p.CodeOf(declared); len(code) > 0 && !strings.HasPrefix(declared.Value, "exec:") {
		if err := p.confineOnDisk(code[0]); err != nil {
			diags.Add(paramfile.NotRead(declared.ValueSpan, err))
			return
		}
	}
	macro, err := p.handlers.open(declared.Name, declared.Value, filepath.Dir(p.config.File.Path))
	if err != nil {
		diags.Add(diag.Errorf(diag.ProjectFile, declared.ValueSpan, "macro %s: %v", diag.Quote(declared.Name), err))
		return
	}
	p.macros[declared.Name] = macro
}

// CodeOf returns the files and folders that may hold the code of one of the project file's macros.
func (p *Project) CodeOf(declared config.Named) (names []string) {
	for _, name := range (macros.Handler{Spec: declared.Value}).CodePaths() {
		names = append(names, source.Beside(p.config.File.Path, name))
	}
	return names
}
