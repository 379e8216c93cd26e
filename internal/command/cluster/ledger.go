package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

const (
	slurmDir      = "slurm"
	ledgerFile    = "jobs.json"
	ledgerVersion = 1

	// TaskCommand is the command by which a job makes one run.
	TaskCommand = "compare-task"
)

var arrayName = regexp.MustCompile(`^gauntlet-[a-z0-9]+$`)

// ledger records what was handed to Slurm. What became of it is told by the queue and the runs' folders.
type ledger struct {
	FormatVersion int `json:"format_version"`
	// Dir is the comparison's folder as the jobs know it.
	Dir     string        `json:"dir"`
	Options slurm.Options `json:"options"`
	Arrays  []slurm.Array `json:"arrays"`
}

// cluster is a comparison's dealings with Slurm.
type cluster struct {
	ledger
	// out is the folder as the user named it.
	out  string
	plan *comparison.Plan
	runs []*clusterRun
	// arraySize is the cluster's limit, or 0 until it is needed.
	arraySize int
}

func openCluster(dir string, plan *comparison.Plan) (*cluster, error) {
	c := &cluster{out: dir, plan: plan}
	if err := c.read(filepath.Join(dir, slurmDir, ledgerFile)); err != nil {
		return nil, err
	}
	there, _ := os.Stat(c.Dir)
	if here, _ := os.Stat(dir); !os.SameFile(there, here) {
		// The jobs of a folder that was copied belong to the original.
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		c.Dir, c.Arrays = absolute, nil
	}
	for _, task := range plan.Tasks() {
		c.runs = append(c.runs, &clusterRun{Task: task})
	}
	return c, nil
}

func (l *ledger) read(file string) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	switch err := json.Unmarshal(text, l); {
	case l.FormatVersion > ledgerVersion:
		return input.Errorf("%s: has format version %d; use a newer Gauntlet", file, l.FormatVersion)
	case err != nil:
		return input.Errorf("%s: is damaged: %w", file, err)
	case l.Dir == "" || slices.ContainsFunc(l.Arrays, func(a slurm.Array) bool { return !arrayName.MatchString(a.Name) }):
		return input.Errorf("%s: is damaged: it does not describe job arrays", file)
	}
	return nil
}

func (l *ledger) home() string { return filepath.Join(l.Dir, slurmDir) }

func (l *ledger) save() error {
	l.FormatVersion = ledgerVersion
	return folder.WriteJSON(filepath.Join(l.home(), ledgerFile), l)
}

// submit queues runs in as few arrays as the limits allow. Active lists the jobs already queued.
func (c *cluster) submit(ctx context.Context, runs []*clusterRun, active []string, watcher Watcher) (err error) {
	if c.arraySize == 0 {
		if c.arraySize, err = slurm.MaxArraySize(ctx); err != nil {
			return err
		}
	}
	size := c.arraySize
	if c.Options.ArraySize > 0 {
		size = min(size, c.Options.ArraySize)
	}
	for some := range slices.Chunk(runs, size) {
		// Slurm caps each array by itself, so capped arrays take turns.
		if c.Options.AtOnce == 0 {
			active = nil
		}
		job, err := c.submitArray(ctx, some, active)
		if err != nil {
			return err
		}
		active = append(slices.Clip(active), job)
		watcher.Submitted(job, len(some))
	}
	return nil
}

func (c *cluster) submitArray(ctx context.Context, runs []*clusterRun, after []string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	array := slurm.Array{Name: "gauntlet-" + strings.ToLower(rand.Text()[:10])}
	for _, run := range runs {
		array.Items = append(array.Items, run.Dir)
	}
	c.Arrays = append(c.Arrays, array)
	if err := c.save(); err != nil {
		return "", err
	}
	job, err := array.Submit(ctx, c.home(), []string{program, TaskCommand, c.Dir}, &c.Options, after)
	if errors.As(err, new(slurm.Refusal)) {
		// Only a refusal is forgotten: after any other error the array may be in the queue.
		if tasks, unsure := slurm.Queue(ctx, []string{array.Name}); unsure == nil && len(tasks) == 0 {
			c.Arrays = c.Arrays[:len(c.Arrays)-1]
			err = errors.Join(input.Blame(err), c.save(), os.Remove(filepath.Join(c.home(), array.Name+".sh")))
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot submit %d runs: %w", len(runs), err)
	}
	for _, run := range runs {
		run.noteSubmitted()
	}
	return job, nil
}
