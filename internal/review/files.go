package review

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnx/cfnx/internal/deploy"
	"github.com/cfnx/cfnx/internal/git"
	"github.com/cfnx/cfnx/internal/memo"
	"github.com/cfnx/cfnx/internal/project/config"
	"github.com/cfnx/cfnx/internal/project/paramfile"
	"github.com/cfnx/cfnx/internal/sam"
	"github.com/cfnx/cfnx/internal/source"
	"github.com/cfnx/cfnx/internal/tree"
)

// compareFilesOf lets the comparison see which files differ. A nil revision stands for the work tree.
func (r *Review) compareFilesOf(before, after *revision) {
	trees := [2]git.Tree{
		{Revision: cmp.Or(before, after).Revision, IsWorkTree: before == nil},
		{Revision: cmp.Or(after, before).Revision, IsWorkTree: after == nil},
	}
	type question struct {
		names         [2]string
		holdsTemplate bool
	}
	var answers memo.Map[question, []string]
	r.changedFiles = func(names [2]string, template string) []string {
		q := question{names, source.IsUnder(names[1], template)}
		changed, _ := answers.Get(q, func() (changed []string, _ error) {
			for _, file := range git.Differences(trees, names) {
				was, now := filepath.Join(names[0], file), filepath.Join(names[1], file)
				if !q.holdsTemplate || !isAside(file) &&
					!holdsSettings(trees[1], now) && !holdsSettings(trees[0], was) {
					changed = append(changed, now)
				}
			}
			return changed, nil
		})
		return changed
	}
}

// isAside reports whether a path from a template's folder is hidden, a manual or the settings of a tool.
// Such a file is packaged with the code, but nobody who edits it means to change the code.
func isAside(file string) bool {
	name := path.Base(file)
	return strings.Contains("/"+file, "/.") || path.Ext(file) == ".md" || strings.HasPrefix(name, "samconfig.") ||
		slices.Contains(config.Names(), name)
}

// holdsSettings reports whether a file is a template, or has values for one.
func holdsSettings(in git.Tree, name string) bool {
	if !hasTemplateName(name) {
		return false
	}
	file, err := in.Load(name)
	return err == nil && (deploy.LooksLikeTemplate(name, file.Text) || paramfile.LooksLikeOne(file.Text))
}

// foldersWithChanges returns each folder that has a changed file other than a template in it, at any depth.
// A symbolic link counts as such a file, since it may lead to one.
func (b *branch) foldersWithChanges() map[string]bool {
	folders := map[string]bool{}
	if !b.base.codeMayDiffer() {
		return folders
	}
	for _, file := range b.base.Paths() {
		if b.base.IsLink(file) || !b.base.Untouched(file) && b.base.mayBeCode(file) {
			for folder := range git.Upwards(path.Dir(file)) {
				folders[folder] = true
			}
		}
	}
	return folders
}

// uploadsMayDiffer reports whether a template with the same text on both sides may point to a file that differs.
// It parses the template only if a changed file is within its reach.
func (b *branch) uploadsMayDiffer(before, after *deploy.Template) (differs bool) {
	folder := path.Dir(b.pathOf(after.Name))
	waysOut := []string{"..", "S3Location", "DefinitionUri"} // a definition in S3 may be in any folder
	if folders := b.changedFolders(); before.Name == after.Name &&
		(!folders["."] || !folders[folder] && !slices.ContainsFunc(waysOut, after.MayName)) ||
		!sam.MayUpload(after.MayName) {
		return false
	}
	document, _ := after.Parse()
	if document == nil {
		return false
	}
	tree.Root(document.Root.Get("Resources")).Walk(func(at tree.Cursor) bool {
		for _, u := range sam.Uploads(at.Node, document.Root.Get("Globals")) {
			location := u.Location(nil)
			names := [2]string{source.Beside(before.Name, location), source.Beside(after.Name, location)}
			differs = differs || location == "" || strings.Contains(location, "${") ||
				strings.Contains(location, "://") || b.changedFiles(names, after.Name) != nil
		}
		return !differs && !at.Node.Get("Type").IsScalar()
	})
	return differs
}
