package suite_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/suite"
)

func FuzzRecord(f *testing.F) {
	f.Add(`{"format_version":1,"command":"run","version":"0.2.0","source":"a","result":{"verdict":"flaky","runs":3,"first_difference":{"step":1}}}`)
	f.Add(`{"format_version":1}`)
	f.Add(`{"format_version":1,"result":null}`)
	f.Add(`{"format_version":2,"result":[]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		put(t, filepath.Join(dir, suite.RecordDir, "run.json"), text)
		var first, second suite.Replayed
		record, err := suite.ReadRecord(dir, "run", &first)
		if err != nil {
			if strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), "run.json") {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		if !strings.Contains(strings.ToUpper(text), "RESULT") && !strings.Contains(text, `\u`) {
			t.Fatal("a record without a result was read")
		}
		record.Command = "run"
		if err := record.Write(dir); err != nil {
			t.Fatal(err)
		}
		if _, err := suite.ReadRecord(dir, "run", &second); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v came back as %+v: %v", first, second, err)
		}
	})
}
