// Command dist builds the release archives, with their checksums, into the folder dist.
// Run it from the top of the repository, with the version as its argument.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

const outputDir = "dist"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: dist VERSION")
	}
	version := os.Args[1]
	check(os.RemoveAll(outputDir))
	check(os.Mkdir(outputDir, 0o777))
	shared := sharedFiles()
	var checksums strings.Builder
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			program, extension, pack := "cfnx", ".tar.gz", packTar
			if system == "windows" {
				program, extension, pack = "cfnx.exe", ".zip", packZip
			}
			contents := maps.Clone(shared)
			add(contents, program, build(system, architecture, version), 0o755)
			archive, name := pack(contents), fmt.Sprintf("cfnx_%s_%s_%s%s", version, system, architecture, extension)
			check(os.WriteFile(filepath.Join(outputDir, name), archive, 0o666))
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
			fmt.Println(filepath.Join(outputDir, name))
		}
	}
	check(os.WriteFile(filepath.Join(outputDir, "checksums.txt"), []byte(checksums.String()), 0o666))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(name string) []byte {
	data, err := os.ReadFile(name)
	check(err)
	return data
}

func goCommand(environment []string, args ...string) []byte {
	command := exec.Command("go", args...)
	command.Env = append(append(os.Environ(), "CGO_ENABLED=0"), environment...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	check(err)
	return output
}

// add puts a file and its folders in an archive. The time is fixed, so that the same sources give the same archive.
func add(files fstest.MapFS, name string, data []byte, mode fs.FileMode) {
	files[name] = &fstest.MapFile{Data: data, Mode: mode, ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	if folder := path.Dir(name); folder != "." {
		add(files, folder, nil, fs.ModeDir|0o755)
	}
}

func build(system, architecture, version string) []byte {
	binary := filepath.Join(outputDir, "binary")
	goCommand([]string{"GOOS=" + system, "GOARCH=" + architecture}, "build", "-trimpath",
		"-ldflags", "-s -w -X github.com/cfnx/cfnx/internal/cli.release="+version, "-o", binary, "./cmd/cfnx")
	defer os.Remove(binary)
	return read(binary)
}

// sharedFiles returns the files that every archive has: the manual, completions and licences.
func sharedFiles() fstest.MapFS {
	files := fstest.MapFS{}
	for _, top := range []string{"README.md", "CHANGELOG.md", "LICENSE", "docs", "examples"} {
		check(filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && filepath.Ext(name) != ".go" {
				add(files, filepath.ToSlash(name), read(name), 0o644)
			}
			return err
		}))
	}
	add(files, "licenses/schemas/NOTICE", read("internal/schema/NOTICE"), 0o644)
	add(files, "licenses/schemas/LICENSE", read("internal/schema/LICENSE.aws-service-spec"), 0o644)
	completions := map[string]string{"bash": "cfnx.bash", "zsh": "_cfnx", "fish": "cfnx.fish", "powershell": "cfnx.ps1"}
	for shell, name := range completions {
		add(files, "completions/"+name, goCommand(nil, "run", "./cmd/cfnx", "completion", shell), 0o644)
	}
	// The Windows build has every dependency that the others have, and one more.
	const pathAndDir = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
	modules := goCommand([]string{"GOOS=windows"}, "list", "-deps", "-f", pathAndDir, "./cmd/cfnx")
	for line := range strings.Lines(string(modules) + "go " + string(goCommand(nil, "env", "GOROOT"))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, pattern := range []string{"LICENSE*", "NOTICE*", "ATTRIB"} {
			found, err := filepath.Glob(filepath.Join(dir, pattern))
			check(err)
			for _, name := range found {
				add(files, path.Join("licenses", module, filepath.Base(name)), read(name), 0o644)
			}
		}
	}
	return files
}

func packTar(contents fs.FS) []byte {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressor)
	check(errors.Join(w.AddFS(contents), w.Close(), compressor.Close()))
	return archive.Bytes()
}

func packZip(contents fs.FS) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	check(errors.Join(w.AddFS(contents), w.Close()))
	return archive.Bytes()
}
