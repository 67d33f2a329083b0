//go:build !linux

package load

import "io"

// widenPipe does nothing: only Linux can resize a pipe.
func widenPipe(io.Reader) {}
