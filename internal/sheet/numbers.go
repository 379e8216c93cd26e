package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// blanks are what programs write for a missing value, in lower case.
	blanks = []string{"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
	// grouped is 1,234 or 1.234, which may be a fraction or a thousand.
	grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// thousands matches the marks between groups of digits, by the decimal mark.
	thousands = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
		',': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
	}
	tidy = strings.NewReplacer("\u00a0", "", "\u202f", "", "'", "", "\u2212", "-")
)

// Numbers reads columns that the sheet has, with NaN for a blank. The first number among
// them that leaves no doubt tells the decimal mark.
func (s *Sheet) Numbers(names ...string) ([][]float64, error) {
	columns, values := s.columns(names), make([][]float64, len(names))
	for i := range values {
		values[i] = make([]float64, len(s.Rows))
	}
	mark, sure := s.decimalMark(columns)
	for row, cells := range s.Rows {
		for i, column := range columns {
			cell, ok := cells[column], false
			if !sure && strings.Contains(cell, ",") {
				return nil, s.Errorf(row, "%s is %q, whose comma may mark decimals or thousands; write it with a decimal point", names[i], cell)
			}
			if values[i][row], ok = parseNumber(cell, mark); !ok {
				return nil, s.Errorf(row, "%s is %q, which is not a number with %q as its decimal mark", names[i], cell, string(mark))
			}
		}
	}
	return values, nil
}

// SettleMark reports whether the rows so far tell the decimal mark of some columns. If so, it holds for later rows.
func (s *Sheet) SettleMark(names ...string) bool {
	mark, sure := s.decimalMark(s.columns(names))
	if sure {
		s.mark = mark
	}
	return sure
}

func (s *Sheet) columns(names []string) (positions []int) {
	for _, name := range names {
		positions = append(positions, s.Column(name))
	}
	return positions
}

func (s *Sheet) decimalMark(columns []int) (mark byte, sure bool) {
	if s.mark != 0 {
		return s.mark, true
	}
	for _, cells := range s.Rows {
		for _, column := range columns {
			cell := cells[column]
			if at := strings.LastIndexAny(cell, ".,"); at >= 0 && !grouped.MatchString(cell) && strings.Count(cell, cell[at:at+1]) == 1 {
				return cell[at], true
			}
		}
	}
	return '.', false
}

func parseNumber(cell string, mark byte) (float64, bool) {
	if value, err := strconv.ParseFloat(cell, 64); err == nil && mark == '.' {
		return value, !math.IsInf(value, 0)
	}
	if slices.Contains(blanks, strings.ToLower(cell)) {
		return math.NaN(), true
	}
	cell, percent := strings.CutSuffix(tidy.Replace(cell), "%")
	other := strings.Trim(".,", string(mark))
	if cell = strings.TrimSpace(cell); thousands[mark].MatchString(cell) {
		cell = strings.ReplaceAll(cell, other, "")
	}
	if percent {
		// An exponent rounds as the fraction itself would, which a division does not.
		cell += "e-2"
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, string(mark), ".", 1), 64)
	return value, err == nil && !strings.Contains(cell, other) && !math.IsInf(value, 0)
}
