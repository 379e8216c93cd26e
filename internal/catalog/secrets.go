package catalog

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// secretName is the end of an option's or a variable's name, as in --db-password or API_KEY.
const secretName = `(?:[\w-]*[_-])?(?:(?:pg)?password|passwd|passphrase|token|secret|(?:api|access|secret)[_-]?key)`

var (
	// reference stands for a variable's value in a word of a command.
	reference = regexp.MustCompile(`\$env:([A-Za-z_]\w*)`)
	// plainSecrets have what introduces a secret as their first group. A value that begins with $ is a variable's.
	plainSecrets = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:^|\s)(--?` + secretName + `)\s+["']?[^\s"'$-]`),
		regexp.MustCompile(`(?i)(?:^|[\s?&;=])(-{0,2}` + secretName + `):?=["']?[^\s"'$&]`),
		regexp.MustCompile(`(\w+://)[^\s/:@$]*:[^\s/@$][^\s/@]*@`),
		regexp.MustCompile(`(?i)(authorization: *(?:bearer|basic)) +[^\s$]`),
	}
	// harmless names are of switches, and of tokens that are words.
	harmless = regexp.MustCompile(`(?i)^-*(no|ask|with|without|use|prompt|per|eos|bos|pad|unk|stop)[_-]`)
)

// RefuseSecrets returns an error if a command spells out what is plainly a secret, since a run
// keeps its config. The error does not repeat the secret.
func RefuseSecrets(command []string) error {
	line := strings.Join(command, " ")
	for _, pattern := range plainSecrets {
		for _, match := range pattern.FindAllStringSubmatch(line, -1) {
			if !harmless.MatchString(match[1]) {
				return setting.Errorf("command", "has a secret after %q, which the run would keep; put it in an environment variable, and write $env:NAME in its place", match[1])
			}
		}
	}
	return nil
}

// withSecrets returns a config whose command has the values of the variables that it names. Only
// the program gets to see that.
func withSecrets(config process.Config) (_ process.Config, err error) {
	err, config.Command = RefuseSecrets(config.Command), slices.Clone(config.Command)
	for i, word := range config.Command {
		config.Command[i] = reference.ReplaceAllStringFunc(word, func(named string) string {
			name := strings.TrimPrefix(named, "$env:")
			value := os.Getenv(name)
			if value == "" && err == nil {
				err = setting.Errorf("command", "names the environment variable %s, which is not set", name)
			}
			config.Secrets = append(config.Secrets, value)
			return value
		})
	}
	return config, err
}
