package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/shell"
)

// Array is a job array. It is known by its name and not by Slurm's number, so it can be
// recorded before it is submitted and found again whenever its submitter was killed.
type Array struct {
	Name string `json:"name"`
	// Items holds the last argument of each task's command.
	Items []string `json:"items"`
}

// CheckDir refuses a folder to which Slurm cannot write logs.
func CheckDir(dir string) error {
	if strings.ContainsAny(dir, "\\\n") {
		return fmt.Errorf("%q: Slurm cannot write logs under a path with a backslash or a line break", dir)
	}
	return nil
}

// Submit writes the array's script to dir, an absolute path, and queues it with its logs
// beside it. It starts once the jobs in after have ended. The result is its job number.
func (a *Array) Submit(ctx context.Context, dir string, command []string, options *Options, after []string) (string, error) {
	script := filepath.Join(dir, a.Name+".sh")
	if err := atomicfile.WriteBytes(script, a.script(command)); err != nil {
		return "", err
	}
	indexes := fmt.Sprintf("--array=0-%d", len(a.Items)-1)
	if options.AtOnce > 0 {
		indexes += fmt.Sprintf("%%%d", options.AtOnce)
	}
	logs := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), a.Name+"-%a.log")
	arguments := slices.Concat([]string{
		"--parsable", "--job-name=" + a.Name, indexes, "--requeue", "--output=" + logs, "--error=" + logs, "--open-mode=append",
	}, options.arguments(), options.Extra)
	if len(after) > 0 {
		arguments = append(arguments, "--dependency=afterany:"+strings.Join(after, ":"))
	}
	answer, err := call(ctx, "sbatch", append(arguments, script)...)
	// A site's plugins may print before the number, and a federation adds its cluster.
	answer = strings.TrimSpace(answer)
	job, _, _ := strings.Cut(answer[strings.LastIndex(answer, "\n")+1:], ";")
	return job, err
}

// script replaces the shell by the command, so that Slurm's signals reach it.
func (a *Array) script(command []string) []byte {
	text := []byte("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n")
	for index, item := range a.Items {
		text = fmt.Appendf(text, "%d) item=%s ;;\n", index, shell.Quote(item))
	}
	text = append(text, "esac\nexec"...)
	for _, word := range command {
		text = fmt.Appendf(text, " %s", shell.Quote(word))
	}
	return append(text, " \"$item\"\n"...)
}

// Log is the file that takes the output of a task of an array submitted to dir.
func (a *Array) Log(dir string, index int) string {
	return filepath.Join(dir, fmt.Sprintf("%s-%d.log", a.Name, index))
}

// Tail returns the last lines of a log.
func Tail(path string) (string, error) {
	const lines, most = 5, 2000
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	end := make([]byte, min(info.Size(), most))
	if _, err := file.ReadAt(end, info.Size()-int64(len(end))); err != nil {
		return "", err
	}
	if len(end) == 0 {
		return "", errors.New("it is empty")
	}
	all := strings.Split(strings.TrimSpace(string(end)), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n"), nil
}
