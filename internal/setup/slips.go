package setup

import (
	"cmp"

	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/folder"
)

// A slip is a formula that can be read in two ways, or a model that looks misspelt. New work is refused
// for one. Earlier releases took it, so what a run, a comparison or a case has kept plays as it did.

// RefuseSlips returns the first slip of a job that is new work.
func (j *Job) RefuseSlips() error { return cmp.Or(j.refuseAmbiguity(), j.refuseMisspelling()) }

func (j *Job) refuseAmbiguity() error { return j.Blame("", requirement.Check(j.Requirements)) }

// refuseMisspelling goes by the version, since a case keeps its formulas but only names its model.
func (j *Job) refuseMisspelling() error {
	return j.Blame("system", catalog.Slip(j.System.Options, j.recordedVersion))
}

// refuseLaterSlip refuses to play stored work on a model that has been misspelt since.
func (j *Job) refuseLaterSlip() error {
	recorded := cmp.Or(j.recordedVersion, j.runVersion)
	if recorded == "" {
		return nil
	}
	return j.Blame("system", catalog.Slip(j.System.Options, recorded))
}

// versionOfRun is that of its system, or "" if no summary tells.
func versionOfRun(dir string) string {
	var summary struct {
		SystemVersion string `json:"system_version"`
	}
	_ = folder.At(dir).ReadSummary(&summary)
	return summary.SystemVersion
}
