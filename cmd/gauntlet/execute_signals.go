package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// holdSignals lets no signal that can be caught end the program before its system is stopped:
// not a second Ctrl-C, and not a closed standard output.
func holdSignals(ctx context.Context) (context.Context, func()) {
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	ctx, release := signal.NotifyContext(ctx, append(suspensions, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)...)
	return ctx, func() {
		release()
		signal.Stop(pipes)
	}
}
