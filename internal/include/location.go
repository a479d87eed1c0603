// Package include is the AWS::Include macro, reading from local files.
package include

import (
	"path/filepath"
	"strings"

	"github.com/cfnx/cfnx/internal/source"
)

// A Bucket says which local folder stands for a part of S3.
type Bucket struct {
	// Prefix is s3://BUCKET or s3://BUCKET/PREFIX, with or without a last slash.
	Prefix string
	Dir    string
	// Files are confined to Dir if the command line named it, and otherwise to the project's root.
	Files source.FS
}

// A Locator finds the files that a template names.
type Locator struct {
	// Files holds what a path names. If it is nil, paths are refused.
	Files   source.FS
	Buckets []Bucket
}

// Locate returns the local file that a path or an s3:// address in a template stands for, and the files that hold it.
// Those are nil if no folder stands for the address, or nothing may be read. The longest prefix of an address wins.
func (l Locator) Locate(template *source.File, location string) (name string, files source.FS) {
	if location != "" && !strings.Contains(location, "://") {
		return source.Beside(template.Path, location), l.Files
	}
	longest := -1
	for _, bucket := range l.Buckets {
		prefix := strings.TrimSuffix(bucket.Prefix, "/") + "/"
		if key, ok := strings.CutPrefix(location, prefix); ok && len(prefix) >= longest {
			longest, name, files = len(prefix), filepath.Join(bucket.Dir, filepath.FromSlash(key)), bucket.Files
		}
	}
	return name, files
}
