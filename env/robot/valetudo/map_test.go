package valetudo

import (
	"strings"
	"testing"
)

func FuzzAnswers(f *testing.F) {
	f.Add([]byte(`{"pixelSize":5,"layers":[{"type":"wall","pixels":[1,1]},{"type":"segment","compressedPixels":[0,1,9,0,0,9]}],
		"entities":[{"type":"robot_position","points":[12,7]}]}`))
	f.Add([]byte(`[{"__class":"StatusStateAttribute","value":"error","error":{"message":"stuck"}},{"__class":"BatteryStateAttribute","level":9}]`))
	room := newGrid(Config{Origin: []float64{0, 0}, Tile: 10, Rotation: 30})
	f.Fuzz(func(t *testing.T, answer []byte) {
		_, conditionErr := parseCondition(answer)
		chart, err := parseChart(answer)
		if err == nil {
			if floor := chart.onFloor([][2]int{{-1, 0}, {5, 5}, {40, 0}}); floor[0] {
				t.Fatal("a point off the map is on its floor")
			}
			var point [2]float64
			if point, err = chart.position(); err == nil && room.offset(point, room.follow([2]int{}, point)) > 0.5+overlap {
				t.Fatalf("the robot at %v is not on its tile", point)
			}
		}
		for _, err := range []error{conditionErr, err} {
			if err != nil && strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error is %q", err)
			}
		}
	})
}
