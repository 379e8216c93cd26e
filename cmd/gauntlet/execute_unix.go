//go:build unix

package main

import (
	"os"
	"syscall"
)

// suspensions would leave a system moving with nobody watching.
var suspensions = []os.Signal{syscall.SIGTSTP}
