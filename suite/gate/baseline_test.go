package gate

import (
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
