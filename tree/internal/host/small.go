package host

import (
	"errors"
	"io/fs"
	"os"
)

// maxSmall is far more than any agent writes into a file of settings or facts.
const maxSmall = 1 << 20

var errNotSmall = errors.New("not a regular file of at most 1 MiB")

// ReadSmall reads such a file. A link is never followed, since it could lead anywhere.
func ReadSmall(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSmall {
		return "", &fs.PathError{Op: "read", Path: path, Err: errNotSmall}
	}
	content, err := os.ReadFile(path)
	return string(content), err
}
