package slurm

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func FuzzQueue(f *testing.F) {
	f.Add("gauntlet-a|0|17|RUNNING|None\n\ngauntlet-a|N/A|17|CANCELLED|a|b\r\n")
	f.Fuzz(func(t *testing.T, listing string) {
		tasks, again := map[Place]Task{}, map[Place]Task{}
		if err := readQueue(listing, tasks); err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatal(err)
			}
			return
		}
		for place, task := range tasks {
			if err := readQueue(fmt.Sprintf("%s|%d|%s|%s|%s\n", place.Array, place.Index, task.Job, task.State, task.Reason), again); err != nil {
				t.Fatal(err)
			}
		}
		if !maps.Equal(tasks, again) {
			t.Errorf("%v became %v", tasks, again)
		}
	})
}

func FuzzOptions(f *testing.F) {
	f.Add("2-12:30", "a100:1", "8G", "--qos=high")
	f.Add("1h30m", "0", "500", "--export=PATH")
	f.Fuzz(func(t *testing.T, limit, gpus, memory, extra string) {
		o := Options{Time: limit, GPUs: gpus, Memory: memory, Extra: []string{extra}}
		if err := o.Check(); err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatal(err)
			}
			return
		}
		for _, argument := range append(o.arguments(), extra) {
			if !strings.HasPrefix(argument, "--") || strings.HasPrefix(argument, "--time=-") {
				t.Errorf("sbatch would get %q", argument)
			}
		}
	})
}
