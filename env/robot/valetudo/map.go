package valetudo

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// chart is what is used of Valetudo's map.
type chart struct {
	MetaData  struct{ DefaultMap bool }
	PixelSize int
	Layers    []layer
	Entities  []struct {
		Type   string
		Points []*float64
	}
}

// layer lists pixels as pairs of x and y, or as triples of x, y and the length of a run along x.
type layer struct {
	Type                     string
	Pixels, CompressedPixels []int32
}

func parseChart(text []byte) (*chart, error) {
	c := &chart{}
	switch err := json.Unmarshal(text, c); {
	case err != nil:
		return nil, fmt.Errorf("the robot's map cannot be read: %w", err)
	case c.MetaData.DefaultMap:
		return nil, errors.New("the robot has given Valetudo no map yet")
	case c.PixelSize < 1:
		return nil, errors.New("the robot's map has no pixel size")
	}
	return c, nil
}

func (c *chart) position() ([2]float64, error) {
	const farthest = 1e7
	for _, entity := range c.Entities {
		if p := entity.Points; entity.Type == "robot_position" && len(p) == 2 && p[0] != nil && p[1] != nil && math.Hypot(*p[0], *p[1]) < farthest {
			return [2]float64{*p[0], *p[1]}, nil
		}
	}
	return [2]float64{}, errors.New("the robot's map does not say where the robot is")
}

// onFloor reports for each point whether it is on the floor or in a segment, and in no wall.
func (c *chart) onFloor(points [][2]int) []bool {
	rows := map[int][]int{}
	for i, point := range points {
		if point[0] >= 0 && point[1] >= 0 {
			rows[point[1]/c.PixelSize] = append(rows[point[1]/c.PixelSize], i)
		}
	}
	floor, wall := make([]bool, len(points)), make([]bool, len(points))
	covers := map[string][]bool{"floor": floor, "segment": floor, "wall": wall}
	for _, layer := range c.Layers {
		covered := covers[layer.Type]
		if covered == nil {
			continue
		}
		cover := func(x, y, length int32) {
			for _, i := range rows[int(y)] {
				along := points[i][0]/c.PixelSize - int(x)
				covered[i] = covered[i] || 0 <= along && along < int(length)
			}
		}
		for p := layer.Pixels; len(p) >= 2; p = p[2:] {
			cover(p[0], p[1], 1)
		}
		for p := layer.CompressedPixels; len(p) >= 3; p = p[3:] {
			cover(p[0], p[1], p[2])
		}
	}
	for i := range floor {
		floor[i] = floor[i] && !wall[i]
	}
	return floor
}
