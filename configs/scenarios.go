package configs

import "embed"

//go:embed scenarios/*.yaml
var scenarios embed.FS

// Scenario returns the text of a built-in scenario model, if there is one of that name.
func Scenario(name string) (text []byte, ok bool) {
	text, err := scenarios.ReadFile("scenarios/" + name + ".yaml")
	return text, err == nil
}
