package gate

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/suite"
)

func TestAKnownFailureDoesNotExcuseABreakdown(t *testing.T) {
	for cause, want := range map[string]Verdict{"": Pass, "the system exited": NoVerdict} {
		r := &Result{Cases: []Outcome{{Case: "a.json", Status: Flaky, Failures: []suite.Failure{{Name: "boom"}}, Cause: cause}}}
		r.Excuse(&Baseline{Known: []Excused{{Case: "a.json", Failure: "boom"}}})
		if r.Conclude(); r.Verdict != want {
			t.Errorf("with the cause %q the verdict is %s, want %s", cause, r.Verdict, want)
		}
	}
}

func FuzzBaseline(f *testing.F) {
	f.Add(`{"baseline_version": 1, "known": [{"case": "a.json", "failure": "boom", "signature": ""}, {"case": "b.json", "departs_at": 4}]}`)
	f.Add("\ufeff{\"baseline_version\": 1,\r\n\"known\": [{\"case\": \"a.json\", \"failure\": \"fall\", \"found_by\": \"search\"}]}")
	f.Add(`{"baseline_version": 1, "knwon": []}`)
	path := filepath.Join(f.TempDir(), "known.json")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		b, err := ReadBaseline(path)
		if err != nil {
			if strings.Contains(err.Error(), "\n") || !strings.HasPrefix(err.Error(), path) {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		r := &Result{Cases: []Outcome{{Case: "a.json", Status: Failing, Failures: []suite.Failure{{Name: "boom"}}}}}
		r.Excuse(b)
		if r.Conclude(); r.Verdict == Pass && !slices.ContainsFunc(b.Known, func(e Excused) bool { return e.Case == "a.json" && e.Failure == "boom" }) {
			t.Fatal("a failure that is not listed was excused")
		}
		var written bytes.Buffer
		again := &Baseline{}
		if err := errors.Join(b.Write(&written), again.parse(written.Bytes())); err != nil || !reflect.DeepEqual(b, again) {
			t.Fatalf("%+v came back as %+v: %v", b, again, err)
		}
	})
}
