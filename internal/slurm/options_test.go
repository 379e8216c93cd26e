package slurm

import (
	"strings"
	"testing"
)

func TestTimeLimitsAreReadAsSlurmReadsThem(t *testing.T) {
	for text, want := range map[string]int{
		"90": 90, "10:30": 11, "04:00:00": 240, "2-12": 3600, "1-0:30": 1470, "1-1:01:01": 1502,
		"4h": 240, "1h30m": 90, "10s": 1, "0": 0, "soon": 0, "1:2:3:4": 0,
	} {
		if got := minutes(text); got != want {
			t.Errorf("%s is %d minutes, want %d", text, got, want)
		}
	}
}

func TestExtraOptionsCannotReplaceOursOrHoldSecrets(t *testing.T) {
	for option, want := range map[string]string{
		"--qos=high": "", "--mem-per-cpu=1G": "", "--time-min=5": "", "--exclusive": "", "--export=PATH,HOME": "", "--comment=a b": "",
		"--out=x": "--output", "--array=1-5": "--jobs", "-o": "long option", "other.sh": "long option", "--qos high": "long option",
		"--export=ALL,KEY=opensesame": "would be stored",
	} {
		err := (&Options{Extra: []string{option}}).Check()
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "opensesame")) {
			t.Errorf("%s: %v", option, err)
		}
	}
}
