// Package slurm submits, watches and cancels job arrays through Slurm's own commands.
package slurm

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Options say what each task asks of the cluster. Whatever is empty is left to its defaults.
type Options struct {
	Partition string `json:"partition,omitempty"`
	Account   string `json:"account,omitempty"`
	GPUs      string `json:"gpus,omitempty"`
	CPUs      int    `json:"cpus,omitempty"`
	Memory    string `json:"memory,omitempty"`
	Time      string `json:"time,omitempty"`
	// AtOnce caps the tasks that run together, and ArraySize those of one array.
	AtOnce    int `json:"at_once,omitempty"`
	ArraySize int `json:"array_size,omitempty"`
	// Extra holds further options for sbatch, one in each element.
	Extra []string `json:"sbatch,omitempty"`
}

var (
	gpusForm   = regexp.MustCompile(`^([\w.-]+:)?\d+$`)
	memoryForm = regexp.MustCompile(`^(?i)\d+([KMGT]B?)?$`)
	extraForm  = regexp.MustCompile(`^(?s)--([a-z][a-z-]*)(=.*)?$`)
	timeForm   = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,7})(?::(\d\d?))?(?::(\d\d?))?$`)
)

// reserved maps the options that extra ones may not replace to what to do about it.
var reserved = [][2]string{
	{"partition", "use --partition"}, {"account", "use --account"}, {"mem", "use --mem"}, {"time", "use --time"},
	{"cpus-per-task", "use --cpus"}, {"array", "use --jobs or --array-size"}, {"wait", "leave out --detach to wait"},
	{"job-name", "Gauntlet finds its jobs by their names"}, {"clusters", "Gauntlet watches only the local cluster"},
	{"output", "the logs go to the comparison's folder"}, {"error", "the logs go to the comparison's folder"},
	{"open-mode", "the logs go to the comparison's folder"}, {"signal", "Gauntlet sets it to checkpoint in time"},
	{"wrap", "Gauntlet writes the job's script"}, {"test-only", "it would submit nothing"},
	{"help", "it would submit nothing"}, {"usage", "it would submit nothing"}, {"version", "it would submit nothing"},
}

// Check returns an error, worded for the flags of compare, for an option that cannot work.
func (o *Options) Check() error {
	if o.GPUs != "" && !gpusForm.MatchString(o.GPUs) {
		return fmt.Errorf("--gpus %q: write a number, or a type and a number, as in a100:1", o.GPUs)
	}
	if o.Memory != "" && !memoryForm.MatchString(o.Memory) {
		return fmt.Errorf("--mem %q: write a whole number and a unit, as in 500M or 8G", o.Memory)
	}
	if o.Time != "" && minutes(o.Time) < 1 {
		return fmt.Errorf("--time %q: write a time above zero, as in 90m, 4h, 04:00:00 or 2-12", o.Time)
	}
	for _, option := range o.Extra {
		if err := checkExtra(option); err != nil {
			return err
		}
	}
	return nil
}

func checkExtra(option string) error {
	parts := extraForm.FindStringSubmatch(option)
	if parts == nil {
		return fmt.Errorf("--sbatch %q: write one long option, as in --sbatch=--qos=high", option)
	}
	name := parts[1]
	if name == "export" && strings.Count(option, "=") > 1 {
		return errors.New("--sbatch --export: a value given here would be stored; set the variable in the environment, which the jobs inherit")
	}
	for _, r := range reserved {
		// sbatch takes abbreviations too.
		if strings.HasPrefix(r[0], name) {
			return fmt.Errorf("--sbatch cannot set --%s; %s", r[0], r[1])
		}
	}
	return nil
}

// minutes reads a time limit in Go's notation or in Slurm's, rounded up. It is 0 if there is none.
func minutes(text string) int {
	parts := timeForm.FindStringSubmatch(text)
	if parts == nil {
		limit, _ := time.ParseDuration(text)
		return int(math.Ceil(limit.Minutes()))
	}
	units := []int{86400, 3600, 60, 1}
	if parts[1] == "" && parts[4] == "" {
		units = []int{0, 60, 1, 0}
	}
	seconds := 0
	for i, unit := range units {
		number, _ := strconv.Atoi(parts[i+1])
		seconds += number * unit
	}
	return (seconds + 59) / 60
}

func (o *Options) arguments() []string {
	// A task is warned a minute before its limit, or a quarter of a short limit before.
	notice := 60
	var arguments []string
	if limit := minutes(o.Time); limit > 0 {
		notice = min(notice, limit*15)
		arguments = append(arguments, "--time="+strconv.Itoa(limit))
	}
	if o.CPUs > 0 {
		arguments = append(arguments, "--cpus-per-task="+strconv.Itoa(o.CPUs))
	}
	for _, option := range [][2]string{{"--partition=", o.Partition}, {"--account=", o.Account}, {"--mem=", o.Memory}, {"--gres=gpu:", o.GPUs}} {
		if option[1] != "" && option != [2]string{"--gres=gpu:", "0"} {
			arguments = append(arguments, option[0]+option[1])
		}
	}
	return append(arguments, fmt.Sprintf("--signal=B:USR1@%d", notice))
}
