package platoon

import "math/bits"

// Rules and Properties count what there is to cover.
const (
	Rules      = len(rules)
	Properties = len(properties)
)

// labelSet has a bit for each label.
type labelSet uint32

// hasProperty reports whether all of a property's transitions are in the set.
func (s labelSet) hasProperty(p int) bool {
	const all = 1<<moves - 1
	return s>>(propertyLabels+p*moves)&all == all
}

func (s labelSet) uncovered() (rulesLeft, propertiesLeft int) {
	for p := range properties {
		if !s.hasProperty(p) {
			propertiesLeft++
		}
	}
	return bits.OnesCount32(uint32(^s & (1<<Rules - 1))), propertiesLeft
}

// Missed names the rules and the properties that some labels leave uncovered.
func Missed(covered func(label int) bool) (ruleNames, propertyNames []string) {
	var set labelSet
	ruleNames, propertyNames = []string{}, []string{}
	for label := range labels {
		switch {
		case covered(label):
			set |= 1 << label
		case label < Rules:
			ruleNames = append(ruleNames, rules[label].name)
		}
	}
	for p, property := range properties {
		if !set.hasProperty(p) {
			propertyNames = append(propertyNames, property.name)
		}
	}
	return ruleNames, propertyNames
}
