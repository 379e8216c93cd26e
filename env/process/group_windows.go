package process

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a child and its descendants, in a job that Windows ends when its
// handle closes, as it does when Gauntlet dies.
type group struct {
	// end kills every member.
	end func()
}

func startGroup(command *exec.Cmd, _ time.Duration) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{end: sync.OnceFunc(func() { _ = windows.CloseHandle(job) })}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		// A new process group does not hear the console's Ctrl-C.
		command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
		err = command.Start()
	}
	if err != nil {
		g.end()
		return nil, err
	}
	// A child that cannot join the job is still killed, though alone.
	_ = command.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return g, nil
}

// terminate is end, since Windows has no gentler way to reach a whole job.
func (g *group) terminate() { g.end() }

func describeExit(state *os.ProcessState) string { return "ended with " + state.String() }
