package jsonl

import (
	"os"
	"time"
)

// How sess shares a file with an agent that is appending to it.
//
// Processes of sess exclude each other with a lock on the file. Agents never take that lock, and
// nothing tells us when one is about to write. They do only append, though, and a write takes
// moments. So wherever a write may be under way, sess waits briefly and looks again:
//
//   - Before appending, it lets a last line without a newline be finished ([Appender.Settle]).
//     A line that stops growing is torn, and sess ends it so that its own record stands alone.
//   - Before trusting what it has read, it tells an append from a rewrite ([File.Verify]). An append
//     sets the file's time before its size, so for an instant it looks like a rewrite of equal size.
//   - Before moving or replacing a file, it asks whether an agent keeps it open ([File.HeldOpen]).
//     One that opens it for each line soon lets go; one that does not would write on into the old file.
//   - After replacing a file, it copies what the old one has gained, waits for writers that opened
//     that just before, and copies again ([Transaction.Replace]). On Linux, those that open the new
//     file are held back meanwhile, which keeps the lines in order.
//
// Every wait is bounded, except while a line keeps growing. A line that reaches a replaced file
// after the last wait stays in the backup.
const (
	writePoll = 5 * time.Millisecond   // between looks at a write that is under way
	tornAfter = 150 * time.Millisecond // an unfinished line that has not grown for this long is torn
	longAgo   = time.Hour              // a file that is this old is not waited for, even if its clock is not quite ours

	sizeLag = 20 * time.Millisecond // how long an append may take to set the size after the time

	holderPoll = 2 * time.Millisecond   // short, so as to fall between two lines of a busy writer
	heldAfter  = 200 * time.Millisecond // a file that stays open for this long is held

	minDrain = 20 * time.Millisecond // always waited, since only Linux can tell whether there is a writer
	maxDrain = time.Second

	closePoll = 50 * time.Microsecond // about as long as an agent takes to open a file, append a line and close it
)

// awaitClose returns as soon as an append that is under way has ended, if it does so in moments.
// It goes by the clock, since sleeps this short take much longer than they ask for.
func awaitClose(f *os.File) {
	for start := time.Now(); time.Since(start) < minDrain && hasWriter(f); {
		time.Sleep(closePoll)
	}
}

// awaitWriters gives those who still have a replaced file open the time to finish their lines.
func awaitWriters(old *os.File) {
	time.Sleep(minDrain)
	for waited := minDrain; waited < maxDrain && hasWriter(old); waited += writePoll {
		time.Sleep(writePoll)
	}
}

// Settle gives an unfinished last line a moment to be finished, and reports
// whether it stayed torn.
func (a *Appender) Settle() (torn bool, err error) {
	var last [1]byte
	size := int64(-1)
	for unchanged := time.Duration(0); unchanged < tornAfter; unchanged += writePoll {
		info, err := a.f.Stat()
		if err != nil || info.Size() == 0 {
			return false, err
		}
		if _, err := a.f.ReadAt(last[:], info.Size()-1); err != nil || last[0] == '\n' {
			return false, err
		}
		if time.Since(info.ModTime()) > longAgo {
			break
		}
		if info.Size() != size {
			size = info.Size()
			unchanged = 0
		}
		time.Sleep(writePoll)
	}
	return true, nil
}

// Verify returns an error matching [ErrChanged] if the file was rewritten,
// rather than appended to, since it was opened.
func (f *File) Verify() error {
	if !f.Plain() {
		return nil
	}
	if err := f.unpark(); err != nil {
		return err
	}
	return f.verify(f.os)
}

// verify checks that now is still f's file, at most with more lines.
func (f *File) verify(now *os.File) error {
	info, err := now.Stat()
	if err != nil {
		return err
	}
	stamp := StampOf(info)
	if !stamp.SameFile(f.Stamp) {
		return f.changed()
	}
	untouched := stamp.Modified == f.Stamp.Modified && stamp.Size == f.Stamp.Size
	appended := f.Plain() && stamp.Size > f.Stamp.Size
	if untouched || appended || f.growsShortly(now) {
		return nil
	}
	return f.changed()
}

// growsShortly reports whether an append was under way, and had not yet set the size.
func (f *File) growsShortly(now *os.File) bool {
	time.Sleep(sizeLag)
	info, err := now.Stat()
	return err == nil && f.Plain() && info.Size() > f.Stamp.Size
}

// HeldOpen reports whether some process keeps the file open for writing. Only
// Linux can tell. A writer that opens it anew for each line is not seen.
func (f *File) HeldOpen() bool {
	if f.unpark() != nil {
		return false
	}
	for waited := time.Duration(0); f.os != nil && hasWriter(f.os); waited += holderPoll {
		if waited >= heldAfter {
			return true
		}
		time.Sleep(holderPoll)
	}
	return false
}
