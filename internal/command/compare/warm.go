package compare

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// sharedCopy is where the comparison in dir keeps the job's warm start for all its runs.
func sharedCopy(j *setup.Job, dir string) string {
	return filepath.Join(dir, folder.WarmDir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(j.WarmStart))))
}

// keepWarmStarts copies a comparison's sources, so that its last run starts from the same as its first.
func keepWarmStarts(dir string, plan *comparison.Plan) error {
	for _, table := range plan.Tables {
		for i := range table.Groups {
			job, err := groupJob(dir, &table.Groups[i])
			if err != nil {
				return err
			}
			if job.WarmStart == "" || folder.Exists(filepath.Join(job.WarmCopy, folder.PolicyFile)) {
				continue
			}
			backend, err := setup.SingleThreaded()
			if err != nil {
				return err
			}
			h, err := job.ReadHeadStart(backend)
			if err == nil {
				err = h.Keep(job.WarmCopy)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
