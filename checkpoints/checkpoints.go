// Package checkpoints embeds the trained controllers that ship with Gauntlet.
package checkpoints

import "embed"

// Files holds each controller as a policy file. README.md says how they were made.
//
//go:embed *.safetensors
var Files embed.FS
