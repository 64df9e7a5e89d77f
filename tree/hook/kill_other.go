//go:build !unix

package hook

import "os/exec"

func killWithChildren(*exec.Cmd) {}
