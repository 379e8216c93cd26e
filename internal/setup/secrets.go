package setup

import (
	"cmp"
	"os"
	"strings"

	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// A run keeps its config, so a command may not spell out a secret. A run that has kept one already
// must still open, and then nothing made from it may repeat the secret.

// RefuseSecrets returns an error if any of the job's commands spells out a secret.
func (j *Job) RefuseSecrets() error {
	if secrets := j.Compare.secrets(); len(secrets) > 0 {
		return j.Blame("", secrets[0].Refusal("compare"))
	}
	return j.refuseCommand(j.System.Options)
}

func (o origin) refuseCommand(options any) error {
	key, command := catalog.Command(options)
	if secrets := catalog.FindSecrets(command); len(secrets) > 0 {
		return o.Blame("", secrets[0].Refusal(setting.Join("system", key)))
	}
	return nil
}

// secrets looks at the commands under compare, which a run keeps without starting them.
func (c Comparing) secrets() []catalog.Secret {
	var words []string
	for _, part := range []config.Value{c.Variants, c.Grid, c.Against} {
		if !part.IsEmpty() {
			words = append(words, strings.FieldsFunc(part.String(), func(r rune) bool { return strings.ContainsRune(`[]{},"' `, r) })...)
		}
	}
	return catalog.FindSecrets(words)
}

// keptAlready reports whether a config is that of a run folder, with the command that it has there.
func keptAlready(path string, options any, overrides []Override) bool {
	key, _ := catalog.Command(options)
	return folder.IsRunConfig(path) && (key == "" || !Overridden(overrides, setting.Join("system", key)))
}

// BorrowSecrets gives a run's job the secrets of the job that it was saved from, for this sitting.
func (j *Job) BorrowSecrets(original *Job) {
	j.System.Options, j.borrowsSecrets = catalog.WithSecretsOf(j.System.Options, original.System.Options)
}

// Censor takes the secrets of the job's command from what its program once printed.
func (j *Job) Censor(text string) string {
	return catalog.Censor(cmp.Or(j.link, j.System.Options), text)
}

// Text returns every effective setting as YAML, with variables in place of secrets.
func (j *Job) Text() ([]byte, error) {
	shown := j.Config
	shown.System.Options = catalog.WithoutSecrets(shown.System.Options)
	if len(shown.Compare.secrets()) > 0 {
		shown.Compare = DefaultComparing()
	}
	return config.Marshal(&shown)
}

// Text is [Job.Text] for a physical system.
func (s *Site) Text() ([]byte, error) {
	shown := *s
	shown.System.Options = catalog.WithoutSecrets(shown.System.Options)
	return config.Marshal(&shown)
}

// Shown returns the file that the job was read from: as it is, unless it spells out a secret.
func (j *Job) Shown(path string) ([]byte, error) {
	if j.RefuseSecrets() != nil {
		return j.Text()
	}
	return os.ReadFile(path)
}

// Shown is [Job.Shown] for a physical system.
func (s *Site) Shown(path string) ([]byte, error) {
	if s.refuseCommand(s.System.Options) != nil {
		return s.Text()
	}
	return os.ReadFile(path)
}
