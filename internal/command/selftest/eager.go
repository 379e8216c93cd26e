package selftest

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
)

//go:embed eager.py
var eagerScript []byte

// PyTorch describes the rival that was timed.
type PyTorch struct {
	Version string `json:"version"`
	Device  string `json:"device"`
}

// timeEager fills in what eager PyTorch takes for the same steps.
func timeEager(ctx context.Context, o Options, watch stopwatch, timings []Timing) (*PyTorch, error) {
	request, err := json.Marshal(map[string]any{
		"device": o.Device, "threads": o.Threads, "learning_rate": learningRate,
		"samples": watch.Samples, "least": watch.Least, "sizes": timings,
	})
	if err != nil {
		return nil, err
	}
	var stderr strings.Builder
	command := exec.CommandContext(ctx, o.Python, "-", string(request))
	command.Stdin, command.Stderr = bytes.NewReader(eagerScript), &stderr
	var reply struct {
		PyTorch
		Times [][2]float64
	}
	text, err := command.Output()
	if err == nil {
		err = json.Unmarshal(text, &reply)
	}
	if err != nil || len(reply.Times) != len(timings) {
		said := strings.TrimSpace(stderr.String())
		said = cmp.Or(said[strings.LastIndex(said, "\n")+1:], fmt.Sprint(err))
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%s could not time PyTorch: %s; name another with --python, or give --no-python", o.Python, said))
	}
	for i, times := range reply.Times {
		timings[i].Eager, timings[i].Fused = times[0], times[1]
	}
	return &reply.PyTorch, nil
}
