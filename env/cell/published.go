package cell

import "strings"

var capabilityOf = map[rune]string{'P': produce, 'D': "drill", 'I': "insert", 'T': "tighten", 'O': "polish", 'C': consume}

// published returns one of the seven layouts that the thesis tests, counted from 1.
func published(number int) Layout {
	row := [...][3]string{
		{"PDITOC", "PDI ID TOTD OC", "01 02 03; 12 01; 23"},
		{"PDITC", "PI T DC", "01 02; 12 01"},
		{"PDITC", "PIDI ITD TICD", "01 02; 12 01"},
		{"PDITC", "PI T DC", "01 02 12; 12 01 02"},
		{"PDITDITC", "PI T DC", "01 02; 12 01"},
		{"PDITC", "PI I DT T DC", "01 02; 13 14 12"},
		{"PDITC", "PI T DC", "01; 12 01; 01; 12"},
	}[number-1]
	return abbreviated(row[0], row[1], row[2])
}

// abbreviated reads a layout with a letter for each capability and two digits for each route.
func abbreviated(task, robots, carts string) Layout {
	spell := func(letters string) (capabilities []string) {
		for _, letter := range letters {
			capabilities = append(capabilities, capabilityOf[letter])
		}
		return capabilities
	}
	layout := Layout{Task: spell(task)}
	for robot := range strings.FieldsSeq(robots) {
		layout.Robots = append(layout.Robots, spell(robot))
	}
	for cart := range strings.SplitSeq(carts, ";") {
		var routes [][]int
		for ends := range strings.FieldsSeq(cart) {
			routes = append(routes, []int{int(ends[0] - '0'), int(ends[1] - '0')})
		}
		layout.Carts = append(layout.Carts, routes)
	}
	return layout
}
