package grid

// moments sums what the objectives need to know of a structure's parts.
type moments struct {
	parts, plants               float64
	means, squaredMeans, within float64
}

// include adds a part, or with a sign of -1 takes it away.
func (m *moments) include(sign float64, size int, sum, squares float64) {
	mean := sum / float64(size)
	m.parts += sign
	m.plants += sign * float64(size)
	m.means += sign * mean
	m.squaredMeans += sign * mean * mean
	m.within += sign * (squares - sum*mean)
}

// variance is that of the parts' mean trust, or for clusters that of trust within the parts.
func (m *moments) variance(clusters bool) float64 {
	if clusters {
		return max(0, m.within/m.plants)
	}
	mean := m.means / m.parts
	return max(0, m.squaredMeans/m.parts-mean*mean)
}

func sums(members []plant, trust []float64) (sum, squares float64) {
	for _, member := range members {
		value := trust[member]
		sum += value
		squares += value * value
	}
	return sum, squares
}
