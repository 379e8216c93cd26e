package catalog

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// secretName is the end of an option's or a variable's name, as in --db-password or API_KEY.
	secretName = `(?:[\w-]*[_-])?(?:(?:pg)?password|passwd|passphrase|token|secret|(?:api|access|secret)[_-]?key)`
	quoted     = `"[^"$]+"|'[^'$]+'`
	// standIn names the variable that takes a plain secret's place.
	standIn = "GAUNTLET_SECRET"
)

var (
	// reference stands for a variable's value in a word of a command.
	reference = regexp.MustCompile(`\$env:([A-Za-z_]\w*)`)
	// plainSecrets have two groups: what introduces a secret, and the secret. One that begins with $ is a variable's.
	plainSecrets = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:^|\s)(--?` + secretName + `)\s+(` + quoted + `|["']?[^\s"'$-]\S*)`),
		regexp.MustCompile(`(?i)(?:^|[\s?&;=])(-{0,2}` + secretName + `):?=(` + quoted + `|["']?[^\s"'$&][^\s&]*)`),
		regexp.MustCompile(`(\w+://)[^\s/:@$]*:([^\s/@$][^\s/@]*)@`),
		regexp.MustCompile(`(?i)(authorization: *(?:bearer|basic)) +([^\s$][^\s"']*)`),
	}
	// A switch takes no value, unless = gives it one.
	switchName = regexp.MustCompile(`(?i)^-*(no|ask|without|prompt)[_-]`)
	// Some tokens are words.
	wordName = regexp.MustCompile(`(?i)^-*(per|eos|bos|pad|unk|stop)[_-]`)
	// A small number or a yes or no keeps nobody out.
	plainValue = regexp.MustCompile(`(?i)^(\d{1,3}|true|false|yes|no|on|off|none)$`)
)

// Secret is one that a command plainly spells out.
type Secret struct {
	// After is the option or the name that introduces it.
	After, Value   string
	word, from, to int
}

// Refusal blames the setting at key, and does not repeat the secret.
func (s Secret) Refusal(key string) error {
	return setting.Errorf(key, "has a secret after %q, which the run would keep; put it in an environment variable, and write $env:NAME in its place", s.After)
}

// FindSecrets lists the secrets of a command in their order.
func FindSecrets(command []string) (secrets []Secret) {
	line := strings.Join(command, " ")
	for _, pattern := range plainSecrets {
		for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
			s := Secret{After: line[match[2]:match[3]], from: match[4]}
			for ; s.from > len(command[s.word]); s.word++ {
				s.from -= len(command[s.word]) + 1
			}
			// A secret that begins a word is all of it, spaces included.
			if s.to = len(command[s.word]); s.from > 0 {
				s.to = min(s.to, s.from+match[5]-match[4])
			}
			s.Value = strings.Trim(command[s.word][s.from:s.to], `"'`)
			isSwitch := switchName.MatchString(s.After) && line[match[4]-1] != '='
			if !isSwitch && !wordName.MatchString(s.After) && !plainValue.MatchString(s.Value) {
				secrets = append(secrets, s)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b Secret) int { return cmp.Or(a.word-b.word, a.from-b.from, b.to-a.to) })
	return secrets
}

// Command returns the command in the options of a system or a link, and its key within them. Most have none.
func Command(options any) (key string, command []string) {
	switch o := options.(type) {
	case *processOptions:
		return "command", o.Command
	case *scenarioOptions:
		if o.Process != nil {
			return "process.command", o.Process.Command
		}
	}
	return "", nil
}

// WithoutSecrets returns options whose command names a variable in place of each secret.
func WithoutSecrets(options any) any {
	_, command := Command(options)
	return withCommand(options, hideSecrets(command))
}

// WithSecretsOf undoes [WithoutSecrets], if the options still have the command that it made of the original's.
func WithSecretsOf(options, original any) (_ any, restored bool) {
	_, hidden := Command(options)
	_, command := Command(original)
	if slices.Equal(hidden, command) || !slices.Equal(hidden, hideSecrets(command)) {
		return options, false
	}
	return withCommand(options, command), true
}

func withCommand(options any, command []string) any {
	switch o := options.(type) {
	case *processOptions:
		changed := *o
		changed.Command = command
		return &changed
	case *scenarioOptions:
		if changed := *o; o.Process != nil {
			changed.Process = new(*o.Process)
			changed.Process.Command = command
			return &changed
		}
	}
	return options
}

func hideSecrets(command []string) []string {
	hidden, done := make([]string, len(command)), make([]int, len(command))
	count := 0
	for _, s := range FindSecrets(command) {
		// Two patterns may have found the same secret.
		if s.from >= done[s.word] {
			count++
			hidden[s.word] += fmt.Sprintf("%s$env:%s_%d", command[s.word][done[s.word]:s.from], standIn, count)
		}
		done[s.word] = max(done[s.word], s.to)
	}
	for i, word := range command {
		hidden[i] += word[done[i]:]
	}
	return hidden
}

// Censor replaces each secret that the options' command spells out or names by ***.
func Censor(options any, text string) string {
	_, command := Command(options)
	return process.NewCensor(secretValues(command)).Replace(text)
}

func secretValues(command []string) (values []string) {
	for _, secret := range FindSecrets(command) {
		values = append(values, secret.Value)
	}
	for _, named := range reference.FindAllStringSubmatch(strings.Join(command, " "), -1) {
		values = append(values, os.Getenv(named[1]))
	}
	return values
}

// withSecrets returns a config whose command has the values of the variables that it names. Only
// the program gets to see those, or any secret that the command spells out.
func withSecrets(config process.Config) (_ process.Config, err error) {
	config.Secrets, config.Command = secretValues(config.Command), slices.Clone(config.Command)
	for i, word := range config.Command {
		config.Command[i] = reference.ReplaceAllStringFunc(word, func(named string) string {
			name := strings.TrimPrefix(named, "$env:")
			value := os.Getenv(name)
			if value == "" && err == nil {
				err = setting.Errorf("command", "names the environment variable %s, which is not set", name)
			}
			return value
		})
	}
	return config, err
}
