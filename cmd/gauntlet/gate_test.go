package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/suite/gate"
)

// BenchmarkRecovery runs the early controller's failures against the late one, and counts
// over seeds 1 to 10 the cases that fail again.
func BenchmarkRecovery(b *testing.B) {
	totals := map[string]int{}
	random := filepath.Join(b.TempDir(), "random")
	resultOf[any](b, "train", "vacuum", "--set", "tester.kind=random", "--steps", 1, "--out", random)
	for seed := 1; seed <= 10; seed++ {
		dir := filepath.Join(b.TempDir(), "early")
		resultOf[any](b, "train", "vacuum", "--seed", seed, "--steps", 2000, "--out", dir)
		for name, flags := range map[string][]string{
			"policy-200": {"--policy", dir},
			"random-200": {"--policy", random}, "random-2000": {"--policy", random, "--steps", "2000"},
			"search-200": {"--search", "--steps", "200"}, "search-2000": {"--search"},
		} {
			var stdout strings.Builder
			var r gate.Result
			args := []string{"gauntlet", "--json", "suite", "run", dir, "--set", "system.controller=late", "--seed", fmt.Sprint(seed)}
			code := execute(b.Context(), append(args, flags...), &stdout, io.Discard)
			if err := json.Unmarshal([]byte(stdout.String()), &r); err != nil || len(r.Cases) == 0 {
				b.Fatalf("exit code %d, %v", code, err)
			}
			if totals[name] += r.Counts[gate.Dodged]; name == "search-200" {
				totals["cases"], totals["traces"] = totals["cases"]+len(r.Cases), totals["traces"]+r.Counts[gate.Failing]
			}
		}
		b.Log("up to seed", seed, totals)
	}
	for name, total := range totals {
		b.ReportMetric(float64(total), name)
	}
}
