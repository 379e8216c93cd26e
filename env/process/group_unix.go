//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// group is a child and its descendants, in a process group that the terminal's
// Ctrl-C does not reach.
type group struct {
	id int
	// end kills every member. It acts once, as the id may later be reused.
	end func()
}

// sentinelScript waits for its input to end, which it does when Gauntlet dies,
// however abruptly, and after $1 seconds kills its group. Unlike Linux's parent-death signal,
// this reaches grandchildren.
const sentinelScript = `trap '' HUP INT TERM; read -r _; [ "$1" = 0 ] || sleep "$1"; kill -s KILL 0`

func startGroup(command *exec.Cmd, linger time.Duration) (*group, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	g := &group{id: command.Process.Pid}

	sentinel := exec.Command("/bin/sh", "-c", sentinelScript, "sh", fmt.Sprint(linger.Seconds()))
	sentinel.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	// The command holds the pipe open until Wait. Without a shell the child still
	// sees its own input end.
	_, err := sentinel.StdinPipe()
	guarded := err == nil && sentinel.Start() == nil

	g.end = sync.OnceFunc(func() {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
		if guarded {
			_ = sentinel.Wait()
		}
	})
	return g, nil
}

// terminate asks every member to exit.
func (g *group) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }

func describeExit(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("was ended by signal %d (%v)", status.Signal(), status.Signal())
	}
	return fmt.Sprintf("ended with exit status %d", state.ExitCode())
}
