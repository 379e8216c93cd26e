package setup

import (
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// origin is the document that settings came from, which can blame each on its line.
type origin struct{ document *config.Document }

// Has reports whether the file or a flag gives the dotted key.
func (o origin) Has(key string) bool { return o.document.Has(key) }

// Blame points an error of one section's settings at its line.
func (o origin) Blame(section string, err error) error {
	return o.document.Locate(setting.Under(section, err))
}

// Errorf blames one setting.
func (o origin) Errorf(key, format string, args ...any) error {
	return o.Blame("", setting.Errorf(key, format, args...))
}
