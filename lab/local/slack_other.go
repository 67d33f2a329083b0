//go:build !linux

package local

import "os/exec"

func start(cmd *exec.Cmd) error { return cmd.Start() }
