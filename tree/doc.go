// Package tree models a coding agent's session as a tree of entries.
//
// [Load] reads a file into a [Session], whose entries are a few fields and a
// byte range each; bodies stay on disk until [Session.Record] or
// [Session.Messages] fetches them. [Summarise] reads only what a list needs.
// Entries are addressed by index, and [None] is no entry.
//
// A [Format] is everything that is particular to one agent. Whatever the
// format, messages come out as a [Message], which has pi's shape.
//
// A [Draft] plans a new file from entries of existing sessions. Every command
// that writes a session builds one, and its format writes it.
package tree
