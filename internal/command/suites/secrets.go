package suites

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
)

// uncensored lists the releases that stored what a system printed with its secrets.
var uncensored = []string{"0.1.0", "0.2.0"}

// censor takes secrets from the standard error of cases that are about to be copied.
func (r Replaying) censor(entries []suite.Entry) {
	censors := map[string]func(string) string{}
	for _, entry := range entries {
		if entry.Stderr == "" {
			continue
		}
		dir := filepath.Dir(entry.Path)
		if censors[dir] == nil {
			censors[dir] = r.censorFor(entry)
		}
		entry.Stderr = censors[dir](entry.Stderr)
	}
}

// censorFor knows the secrets of the config that plays a case, and those of the run that it lies in.
// An earlier release's suite has no run to tell what its secrets were, so nothing of the text is safe.
func (r Replaying) censorFor(entry suite.Entry) func(string) string {
	if isUncensoredSuite(filepath.Dir(entry.Path)) {
		return func(string) string { return "" }
	}
	var jobs []*setup.Job
	if job, err := r.job(entry); err == nil {
		jobs = append(jobs, job)
	}
	if job, err := runOf(entry.Path); err == nil {
		jobs = append(jobs, job)
	}
	return func(text string) string {
		for _, job := range jobs {
			text = job.Censor(text)
		}
		return text
	}
}

func isUncensoredSuite(dir string) bool {
	files, _ := fs.Glob(os.DirFS(filepath.Join(dir, suite.RecordDir)), "*.json")
	return slices.ContainsFunc(files, func(file string) bool {
		record, err := suite.ReadRecord(dir, strings.TrimSuffix(file, ".json"), new(any))
		return err == nil && slices.Contains(uncensored, record.Version)
	})
}
