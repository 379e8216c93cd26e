//go:build !unix

package slurm

import "os"

// Notice delivers nothing, since Slurm runs no tasks on this system.
func Notice() <-chan os.Signal { return nil }
