package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The commands. The first argument of each is the URI of a document.
const (
	// showExpansion may also have the key of a loop.
	showExpansion = "cfnx.showExpansion"
	// chooseEnvironment may also have the environment's name. Without that, the user is asked.
	chooseEnvironment = "cfnx.chooseEnvironment"
)

// A preview is a file that holds the expansion of a document, or of one of its loops.
type preview struct {
	source, loop string
	// uri is set while the editor has the file open. The server's mutex guards it.
	uri string

	// updating keeps an old expansion from replacing a new one, and guards the rest.
	updating      sync.Mutex
	path, content string
}

// prepareCommand is prepare for a command.
func (s *server) prepareCommand(p *parameters) job {
	arguments := slices.Concat(p.Arguments, []string{"", ""})
	withRequest := s.requestFor(nameOf(arguments[0]), p)
	return func(ctx context.Context) (result any, err error) {
		err = errors.New("the first argument must be the URI of an open template")
		withRequest(ctx, func(r *request) {
			switch p.Command {
			case showExpansion:
				result, err = s.showExpansion(r, arguments[1])
			case chooseEnvironment:
				err = s.chooseEnvironment(r, arguments[1])
			default:
				err = fmt.Errorf("there is no command %s", p.Command)
			}
		})
		return result, err
	}
}

func (s *server) chooseEnvironment(r *request, name string) error {
	names := r.Environments()
	if name == "" && len(names) > 0 {
		var chosen struct{ Title string }
		const information = 3
		question := object{"type": information, "message": "Show the values of which environment?"}
		question["actions"] = each(names, func(name string) object { return object{"title": name} })
		if err := s.conn.Call(r.ctx, "window/showMessageRequest", question, &chosen); err != nil || chosen.Title == "" {
			return err
		}
		name = chosen.Title
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("cfnx.yaml gives %s no environment %s", r.name, name)
	}
	s.mutex.Lock()
	s.environment = name
	s.refreshValues()
	s.mutex.Unlock()
	s.refreshPreviews("")
	return nil
}

// showExpansion returns the URI of the preview, so that an editor which cannot be asked to show it can open it.
func (s *server) showExpansion(r *request, loop string) (any, error) {
	s.mutex.Lock()
	name := strings.TrimSuffix(filepath.Base(r.name), filepath.Ext(r.name)) + strings.TrimPrefix(loop, "Fn::ForEach:")
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"/\|?*%`, r) {
			return '.'
		}
		return r
	}, name) + ".expanded.yaml"
	for s.previews[name] != nil && (s.previews[name].source != r.name || s.previews[name].loop != loop) {
		name = "_" + name
	}
	p := cmp.Or(s.previews[name], &preview{source: r.name, loop: loop})
	s.previews[name] = p
	s.mutex.Unlock()

	uri, err := s.update(name, p)
	if err == nil && s.client.Window.ShowDocument.Support {
		s.ask("window/showDocument", object{"uri": uri, "takeFocus": true})
	}
	return uri, err
}

// refreshPreviews brings those of a document up to date, or all if the name is "".
func (s *server) refreshPreviews(source string) {
	defer s.survive(nil)
	s.mutex.Lock()
	previews := maps.Clone(s.previews)
	s.mutex.Unlock()
	if s.drawsPreview {
		s.notify("cfnx/expansionChanged", object{})
	}
	for name, p := range previews {
		if source == "" || p.source == source {
			_, _ = s.update(name, p) // the preview keeps its last content
		}
	}
}

// update gives a preview the present expansion, and returns its URI.
func (s *server) update(name string, p *preview) (uri string, err error) {
	p.updating.Lock()
	defer p.updating.Unlock()
	s.mutex.Lock()
	withRequest, openAs := s.requestFor(p.source, nil), p.uri
	s.mutex.Unlock()
	content := ""
	withRequest(s.ctx, func(r *request) { content = r.Expansion(r.ctx, r.environment, p.loop) })
	switch {
	case content == "" && p.path == "":
		return "", errors.New("the template cannot be expanded until its errors are corrected")
	case openAs == "" || !s.client.Workspace.ApplyEdit:
		p.content = cmp.Or(content, p.content)
		p.path, err = s.scratch.write(name, p.content)
	case content != "" && content != p.content: // most editors do not read a file again while they have it open
		all := textRange{End: position{Line: math.MaxInt32}}
		p.content = content
		s.ask("workspace/applyEdit", object{"edit": object{"changes": object{openAs: []textEdit{{all, content}}}}})
	}
	return fileURI(p.path), err
}

// setPreviewOpen notes the URI under which the editor has a preview open, or "" once it has closed it.
func (s *server) setPreviewOpen(name, uri string) {
	if p := s.previews[filepath.Base(name)]; p != nil && s.scratch.has(name) {
		p.uri = uri
	}
}
