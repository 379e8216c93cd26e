package sheet

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
)

func read(text string) string {
	s, err := ParseCSV([]byte(text), "wind", "trust")
	if err != nil {
		return err.Error()
	}
	numbers, err := s.Numbers("wind", "trust")
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(numbers)
}

func TestEveryWayOfSavingGivesTheSameNumbers(t *testing.T) {
	for _, text := range []string{
		"wind,trust\n1200,0.57\n3.5,\n",
		"\ufeffWind , TRUST,\r\n\r\n\"1,200\", 57%,\r\n3.5,NA\r\n,,\r\n",
		"sep=;\nWind and trust, March\n;\ntrust;note;wind\n0,57;\"a;\nb\";1.200\n;;3,5",
		"wind\ttrust\r1\u00a0200\t5.7e-1\rwind\ttrust\r3.5\r",
	} {
		if got := read(text); got != "[[1200 3.5] [0.57 NaN]]" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestWhatIsDoubtfulIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "no header",
		"title\nwind,turst\n":             `line 2: it needs a column "trust"; as for its others, did you mean "turst"?`,
		"wind,trust,Wind\n":               `two columns are named "wind"`,
		"wind;trust\n\n1,200;1\n":         "line 3: wind is \"1,200\", whose comma may mark",
		"wind;trust\n1,5;1\n2.5;1\n":      `line 3: wind is "2.5"`,
		"wind,trust\n1,5,0,7\n":           "line 2: it has 4 cells",
		"title\nwind,trust\n1,1\ncalm,1":  `line 4: wind is "calm"`,
		"wind,trust\ninf,1":               `line 2: wind is "inf"`,
		"title\nwind,trust\n1,1\n\"2,1\n": "line 4: extraneous or missing",
	} {
		if got := read(text); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestAWideHeaderOverManyLinesIsRefused(t *testing.T) {
	if got := read("wind,trust" + strings.Repeat(",x", 20_000) + strings.Repeat("\n1", 20_000)); !strings.Contains(got, "limit") {
		t.Errorf("got %.100s", got)
	}
}

// FuzzCSV wants one line of error, or a sheet whose numbers are the same once it has been written and read again.
func FuzzCSV(f *testing.F) {
	f.Add("trust,\x1b[2J\n")
	f.Add("wind,trust\n1.5,50%\n\"1,000.5\",n/a\n")
	f.Add("\ufefftitle\r\nTrust;Wind;note\r\n0,5;1.234,5;\"a\r\nb\"\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseCSV([]byte(text), "wind", "trust")
		var numbers [][]float64
		if err == nil {
			numbers, err = s.Numbers("wind", "trust")
		}
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("got %q", err)
			}
			return
		}
		// A header is one line, and a byte order mark belongs to the file.
		if header := strings.Join(s.Header, ""); strings.ContainsAny(header, "\n\ufeff") {
			return
		}
		var written strings.Builder
		if err := s.WriteCSV(&written); err != nil || read(written.String()) != fmt.Sprint(numbers) {
			t.Fatalf("%v became %s", numbers, read(written.String()))
		}
	})
}
