package setup

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Load reads a config file or, if there is none of that name, a preset.
func Load(name string, overrides ...Override) (*Job, error) { return LoadFor("", name, overrides...) }

// LoadFor is [Load] for playing what was recorded on a version of a system.
func LoadFor(version, name string, overrides ...Override) (*Job, error) {
	document, err := Find(name)
	if err != nil {
		return nil, err
	}
	job, err := Decode(document, overrides)
	if err != nil {
		return nil, err
	}
	if job.recordedVersion = version; !folder.IsRunConfig(name) {
		err = job.RefuseSlips()
	} else {
		job.runVersion = versionOfRun(filepath.Dir(name))
	}
	if err != nil || keptAlready(name, job.System.Options, overrides) && !Overridden(overrides, "compare") {
		return job, err
	}
	return job, job.RefuseSecrets()
}

// LoadRun reads the config of a run folder.
func LoadRun(dir string, overrides []Override) (*Job, error) {
	path := filepath.Join(dir, folder.ConfigFile)
	if _, err := os.Stat(path); err != nil {
		return nil, input.Errorf("%s is not a run folder: %w", dir, err)
	}
	return Load(path, overrides...)
}

// Find parses a file or, if there is none of that name, a preset.
func Find(name string) (*config.Document, error) {
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		return config.Load(name)
	}
	var names []string
	for _, preset := range configs.Presets() {
		if preset.Name == name {
			return config.Parse("preset "+name, ".", preset.Text)
		}
		names = append(names, preset.Name)
	}
	switch {
	case slices.ContainsFunc(configs.ComponentModels(), func(model configs.Preset) bool { return model.Name == name }):
		return nil, input.Errorf("%s is a component model, not a config; see 'gauntlet model configurations %[1]s'", name)
	case err == nil:
		return nil, input.Errorf("%q is a folder, not a config file or a preset", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, input.Errorf("%q is neither a file nor a preset; %s", name, setting.Suggest(name, names))
	}
	return nil, input.Blame(err)
}

// Decode makes the flags' changes in a document, and reads it as a config.
func Decode(document *config.Document, overrides []Override) (*Job, error) {
	if err := Apply(document, withSwitch(overrides)); err != nil {
		return nil, err
	}
	job, err := read(document)
	if err == nil && Overridden(overrides, requirement.Key) {
		err = job.refuseAmbiguity()
	}
	if err != nil {
		return nil, err
	}
	return job, job.refuseUnheeded(overrides)
}

func read(document *config.Document) (*Job, error) {
	if err := refuseSite(document); err != nil {
		return nil, err
	}
	job := &Job{Config: defaultConfig(), origin: origin{document}}
	if err := document.Decode(&job.Config, catalog.Kinds()); err != nil {
		return nil, err
	}
	if err := cmp.Or(job.checkComputing(), requirement.CheckStored(job.Requirements)); err != nil {
		return nil, document.Locate(err)
	}
	job.fitAim("objective", &job.Objective.Aim, job.Tester.Options)
	job.fitWarmStart()
	return job, job.planPhases()
}

// With returns a new job, with some settings changed.
func (j *Job) With(changes []config.Assignment) (*Job, error) {
	document, err := j.document.With(changes...)
	if err != nil {
		return nil, err
	}
	job, err := read(document)
	if err != nil {
		return nil, err
	}
	job.recordedVersion = j.recordedVersion
	return job, job.refuseMisspelling()
}

// Save writes every effective setting to a run's folder.
func (j *Job) Save(f *folder.Folder) error {
	text, err := j.Text()
	if f.Has(folder.ConfigFile) && !j.borrowsSecrets {
		// Resumed work goes on with the command that its folder has.
		text, err = config.Marshal(&j.Config)
	}
	if err != nil {
		return err
	}
	return folder.WriteBytes(f.Path(folder.ConfigFile), text)
}

// LoadCase reads the system that the case at path names, which is never an outside one.
func LoadCase(path string, c *cases.Case, overrides []Override) (*Job, error) {
	needsConfig := input.Errorf("%s: a case never starts a program; name the system with --config, such as its run's %s", path, folder.ConfigFile)
	if len(c.System) == 0 {
		return nil, needsConfig
	}
	document, err := parseRecorded(path, configOf(c.System))
	if err != nil {
		return nil, err
	}
	job, err := Decode(document, overrides)
	if err != nil {
		return nil, err
	} else if job.IsOutside() {
		return nil, needsConfig
	}
	job.fromCase, job.recordedVersion = true, c.SystemVersion
	return job, job.refuseMisspelling()
}
