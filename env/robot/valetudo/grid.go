package valetudo

import "math"

// overlap is how far past its tile's edge, as a share of a tile, the robot must be to have
// left it. Without it, jitter in the position of a robot on an edge would count as moves.
const overlap = 0.1

// grid lays tiles over the map, whose y runs downwards.
type grid struct {
	origin, east, north [2]float64
	side                float64
}

func newGrid(s Config) grid {
	sin, cos := math.Sincos(s.Rotation * math.Pi / 180)
	g := grid{origin: [2]float64(s.Origin), east: [2]float64{cos, -sin}, north: [2]float64{-sin, -cos}, side: s.Tile}
	if s.Flip {
		g.north = [2]float64{sin, cos}
	}
	return g
}

// centre is in whole centimetres, as Valetudo takes them.
func (g grid) centre(tile [2]int) (point [2]int) {
	for i := range point {
		point[i] = int(math.Round(g.origin[i] + g.side*(float64(tile[0])*g.east[i]+float64(tile[1])*g.north[i])))
	}
	return point
}

// along returns a point's distance from the origin, in tiles east and north.
func (g grid) along(point [2]float64) (east, north float64) {
	x, y := (point[0]-g.origin[0])/g.side, (point[1]-g.origin[1])/g.side
	return x*g.east[0] + y*g.east[1], x*g.north[0] + y*g.north[1]
}

// offset is how many tiles a point lies from a tile's centre, along the farther axis.
func (g grid) offset(point [2]float64, tile [2]int) float64 {
	east, north := g.along(point)
	return max(math.Abs(east-float64(tile[0])), math.Abs(north-float64(tile[1])))
}

// follow returns the tile of a robot at point that was last on the given tile.
func (g grid) follow(last [2]int, point [2]float64) [2]int {
	if g.offset(point, last) <= 0.5+overlap {
		return last
	}
	east, north := g.along(point)
	return [2]int{int(math.Round(east)), int(math.Round(north))}
}
