package grid

// distributor installs a result as the thesis's system does. It founds a virtual power
// plant for each part, moves the listed plants there one at a time, and dissolves those
// left empty. So an omitted plant stays where it was, and one listed twice ends up in the
// later part: whatever the result, each plant is in exactly one.
type distributor struct {
	installed *structure
	home      [maxPlants]int32
	places    []int32
}

func (d *distributor) Distribute(result *structure) error {
	installed, founded := d.installed, int32(0)
	for _, s := range [...]*structure{installed, result} {
		for i := range s.count() {
			for _, member := range s.part(i) {
				d.home[member] = founded
			}
			founded++
		}
	}
	homes := d.home[:len(installed.members)]
	d.places = append(d.places[:0], make([]int32, founded)...)
	for _, home := range homes {
		d.places[home]++
	}
	installed.ends = installed.ends[:0]
	end := int32(0)
	for home, size := range d.places {
		d.places[home] = end
		if end += size; size > 0 {
			installed.ends = append(installed.ends, end)
		}
	}
	for member, home := range homes {
		installed.members[d.places[home]] = plant(member)
		d.places[home]++
	}
	return nil
}
