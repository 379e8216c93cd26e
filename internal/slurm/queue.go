package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// State is a task's, in Slurm's words. It is empty once Slurm has forgotten the task.
type State string

// The states that callers tell apart.
const (
	Pending   State = "PENDING"
	Completed State = "COMPLETED"
	Cancelled State = "CANCELLED"
)

// IsActive reports whether the task may still do something. A state unknown to us counts,
// since waiting for a task is safer than starting it twice.
func (s State) IsActive() bool {
	return !s.IsCutShort() && !slices.Contains([]State{"", Completed, Cancelled, "FAILED", "OUT_OF_MEMORY", "DEADLINE", "REVOKED"}, s)
}

// IsCutShort reports whether the cluster ended the task through no fault of its own.
func (s State) IsCutShort() bool {
	return slices.Contains([]State{"PREEMPTED", "TIMEOUT", "NODE_FAIL", "BOOT_FAIL"}, s)
}

// Place names a task by its array and its index there.
type Place struct {
	Array string
	Index int
}

// Task is what the queue says of one.
type Task struct {
	// Job is the array's number.
	Job    string
	State  State
	Reason string
}

// Queue returns the tasks of the named arrays that Slurm still knows.
func Queue(ctx context.Context, names []string) (map[Place]Task, error) {
	tasks := map[Place]Task{}
	for some := range slices.Chunk(names, 1000) {
		listing, err := call(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--name="+strings.Join(some, ","), "--format=%j|%K|%F|%T|%r")
		if err != nil {
			return nil, err
		}
		if err := readQueue(listing, tasks); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func readQueue(listing string, tasks map[Place]Task) error {
	for line := range strings.Lines(listing) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 5)
		if len(fields) == 1 && fields[0] == "" {
			continue
		} else if len(fields) < 5 {
			return fmt.Errorf("squeue gave the unexpected line %q", line)
		}
		// What is left of an array that was cancelled while it waited has no index.
		if index, err := strconv.Atoi(fields[1]); err == nil {
			tasks[Place{fields[0], index}] = Task{fields[2], State(fields[3]), fields[4]}
		}
	}
	return nil
}

// Cancel ends arrays by their job numbers. Running tasks get SIGTERM first.
func Cancel(ctx context.Context, jobs []string) error {
	_, err := call(ctx, "scancel", append([]string{"--quiet"}, jobs...)...)
	return err
}

// RequeueSelf puts the task that calls it back in the queue.
func RequeueSelf(ctx context.Context) error {
	// The plain job number of an array's last task stands for the whole array.
	_, err := call(ctx, "scontrol", "requeue", os.Getenv("SLURM_ARRAY_JOB_ID")+"_"+os.Getenv("SLURM_ARRAY_TASK_ID"))
	return err
}

var arrayLimits = regexp.MustCompile(`(?m)(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)`)

// MaxArraySize is the most tasks that the cluster takes in one array.
func MaxArraySize(ctx context.Context) (int, error) {
	settings, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	var limits []int
	for _, match := range arrayLimits.FindAllStringSubmatch(settings, -1) {
		limit, _ := strconv.Atoi(match[1])
		limits = append(limits, limit)
	}
	if len(limits) == 0 || slices.Min(limits) == 0 {
		return 0, errors.New("this cluster allows no job arrays: its MaxArraySize is not above 0")
	}
	return slices.Min(limits), nil
}

var unreachable = regexp.MustCompile(`Unable to contact|timed out|Zero Bytes were transmitted`)

// Refusal is an answer by which Slurm turned a request down, as opposed to no answer.
type Refusal struct{ error }

func call(ctx context.Context, program string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, program, arguments...)
	// Defaults that a user has set for these commands would hide our jobs, or block.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_") || strings.HasPrefix(variable, "SBATCH_WAIT=")
	})
	answer, err := command.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return string(answer), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case !exited:
		return "", fmt.Errorf("cannot reach Slurm from this machine: %w", err)
	}
	said := cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.String())
	if err = fmt.Errorf("%s: %s", program, strings.TrimPrefix(said, program+": ")); !exit.Exited() || unreachable.MatchString(said) {
		return "", err
	}
	return "", Refusal{err}
}
