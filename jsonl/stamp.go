package jsonl

import "io/fs"

// A Stamp is what stat says about a file's content. Times are in nanoseconds.
type Stamp struct {
	Size     int64
	Modified int64
	Changed  int64 // the inode's change time, which no program can put back
	Inode    uint64
	Device   uint64
}

// StampOf extracts the stamp from the result of a stat.
func StampOf(info fs.FileInfo) Stamp {
	modified := info.ModTime().UnixNano()
	s := Stamp{Size: info.Size(), Modified: modified, Changed: modified}
	s.addInode(info)
	return s
}

// SameFile reports whether both stamps are of one inode.
func (s Stamp) SameFile(other Stamp) bool { return s.Inode == other.Inode && s.Device == other.Device }
