package jsonl

import (
	"io/fs"
	"syscall"
)

func (s *Stamp) addInode(info fs.FileInfo) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		s.Changed, s.Inode, s.Device = st.Ctim.Nano(), st.Ino, uint64(st.Dev) //nolint:unconvert // 32 bits on some machines
	}
}
