package lsp

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// pollInterval is how often the server looks at the files that it has read. Not every editor can report changes.
const pollInterval = 500 * time.Millisecond

// A stamp differs between two versions of a file. That of a missing file is zero.
type stamp struct{ modified, size int64 }

func stampOf(name string) stamp {
	info, err := os.Stat(name)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size()}
}

// stamps returns those of the files that an analysis has read, and of their folders, where a new file may appear.
func (a *analysis) stamps() map[string]stamp {
	stamps := map[string]stamp{".": stampOf(".")}
	if a.snapshot == nil {
		return stamps
	}
	for _, name := range a.snapshot.Files() {
		for _, name := range []string{shortName(name), filepath.Dir(shortName(name))} {
			if _, isKnown := stamps[name]; !isKnown {
				stamps[name] = stampOf(name)
			}
			if modified := time.Unix(0, stamps[name].modified); modified.After(a.started) && time.Since(modified) >= 0 {
				stamps[name] = stamp{size: -1} // it may have been read before it changed
			}
		}
	}
	return stamps
}

func (s *server) watchDisk() {
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-ticks:
		}
		s.mutex.Lock()
		var all []map[string]stamp
		for _, d := range s.documents {
			all = append(all, d.reads)
		}
		s.mutex.Unlock()
		changed := map[string]bool{}
		for _, reads := range all {
			for name, old := range reads {
				if stampOf(name) != old {
					changed[name] = true
				}
			}
		}
		s.mutex.Lock()
		s.changedOnDisk(slices.Collect(maps.Keys(changed)))
		s.mutex.Unlock()
	}
}

// changedOnDisk also searches again, since any template may now use an open file.
func (s *server) changedOnDisk(names []string) {
	for _, name := range names {
		s.changed(name)
		for _, d := range s.documents {
			if _, isRead := d.reads[name]; isRead { // so that a check which takes long is not started again and again
				d.reads = maps.Clone(d.reads)
				d.reads[name] = stampOf(name)
			}
			s.search(d)
		}
	}
}

func (s *server) didChangeFiles(p *parameters) {
	var names []string
	for _, change := range p.Changes {
		if name := nameOf(change.URI); !s.scratch.has(name) {
			names = append(names, name)
		}
	}
	s.changedOnDisk(names)
}

func (s *server) registerWatcher(*parameters) {
	if s.client.Workspace.DidChangeWatchedFiles.DynamicRegistration {
		const method = "workspace/didChangeWatchedFiles"
		options := object{"watchers": []object{{"globPattern": "**/*.{yaml,yml,json,template,toml}"}}}
		s.ask("client/registerCapability", object{
			"registrations": []object{{"id": method, "method": method, "registerOptions": options}},
		})
	}
}
