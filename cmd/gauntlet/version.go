package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
)

func printVersion(out *output) error {
	backend, err := setup.SingleThreaded()
	if err != nil {
		return err
	}
	info, _ := debug.ReadBuildInfo()
	build := struct {
		version.Build
		Kernel string `json:"kernel"`
	}{version.Of(info), backend.Kernel()}
	return out.result(build, func(w io.Writer) {
		fmt.Fprintln(w, "gauntlet", build.Version)
		if build.Modified {
			build.Commit += ", with changes"
		}
		for _, row := range [][2]string{{"module", build.Module}, {"commit", build.Commit}, {"go", build.Go}, {"platform", build.Platform}, {"kernel", build.Kernel}} {
			if row[1] != "" {
				fmt.Fprintf(w, "  %-9s %s\n", row[0], row[1])
			}
		}
	})
}
