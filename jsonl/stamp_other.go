//go:build !linux && !darwin

package jsonl

import "io/fs"

// Here a stamp has only the size and the modification time.
func (s *Stamp) addInode(fs.FileInfo) {}
