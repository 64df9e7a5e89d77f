//go:build unix

package hook

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes a timeout end whatever the hook has started, too.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
