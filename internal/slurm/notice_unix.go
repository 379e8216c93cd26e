//go:build unix

package slurm

import (
	"os"
	"os/signal"
	"syscall"
)

// Notice delivers the signal that comes shortly before a task's time limit.
func Notice() <-chan os.Signal {
	notice := make(chan os.Signal, 1)
	signal.Notify(notice, syscall.SIGUSR1)
	return notice
}
