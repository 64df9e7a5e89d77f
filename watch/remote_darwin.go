package watch

import "golang.org/x/sys/unix"

// remote reports whether a directory can change without this kernel knowing.
func remote(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && fs.Flags&unix.MNT_LOCAL == 0
}
