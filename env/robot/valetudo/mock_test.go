package valetudo_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
)

// mock answers as Valetudo does, and fails the test on any request that is not exactly right.
// Its floor runs from 1000 to 1600 cm each way, with a pillar at 1500,1500. Its robot goes
// straight at its target, by a stride each time that the map is read.
type mock struct {
	t *testing.T
	sync.Mutex
	x, y, stride   float64
	target         [2]float64
	status         string
	battery, nonce int
	frozen         bool
	commands       []string
	// intercept may answer a request in the mock's place.
	intercept func(w http.ResponseWriter, r *http.Request) bool
}

var goToBody = regexp.MustCompile(`^\{"action":"goto","coordinates":\{"x":(\d+),"y":(\d+)\}\}$`)

func (m *mock) change(change func()) {
	m.Lock()
	defer m.Unlock()
	change()
}

func (m *mock) sent() (commands string) {
	m.change(func() { commands = fmt.Sprint(m.commands) })
	return commands
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var intercept func(http.ResponseWriter, *http.Request) bool
	if m.change(func() { intercept = m.intercept }); intercept != nil && intercept(w, r) {
		return
	}
	m.Lock()
	defer m.Unlock()
	isJSON, goTo := r.Header.Get("Content-Type") == "application/json", goToBody.FindSubmatch(body)
	switch route := r.Method + " " + r.RequestURI; {
	case route == "GET /api/v2/robot/capabilities":
		fmt.Fprint(w, `["BasicControlCapability","LocateCapability","GoToLocationCapability"]`)
	case route == "GET /api/v2/robot/state/attributes":
		fmt.Fprintf(w, `[{"__class":"DockStatusStateAttribute","metaData":{},"value":"error"},
			{"__class":"StatusStateAttribute","metaData":{},"value":%q,"flag":"none","error":{"message":"Wheel stuck"}},
			{"__class":"BatteryStateAttribute","metaData":{},"level":%d,"flag":"none"}]`, m.status, m.battery)
	case route == "GET /api/v2/robot/state/map":
		m.advance()
		m.writeMap(w)
	case route == "PUT /api/v2/robot/capabilities/GoToLocationCapability" && isJSON && goTo != nil && m.status != "moving":
		m.target[0], _ = strconv.ParseFloat(string(goTo[1]), 64)
		m.target[1], _ = strconv.ParseFloat(string(goTo[2]), 64)
		m.status, m.commands = "moving", append(m.commands, fmt.Sprintf("%s,%s", goTo[1], goTo[2]))
	case route == "PUT /api/v2/robot/capabilities/BasicControlCapability" && isJSON && string(body) == `{"action":"stop"}`:
		m.status, m.commands = "idle", append(m.commands, "stop")
	default:
		m.t.Errorf("unexpected %s %s while %s", route, body, m.status)
		http.Error(w, "Bad Request", http.StatusBadRequest)
	}
}

func (m *mock) advance() {
	if m.frozen {
		return
	}
	if m.nonce++; m.status != "moving" {
		return
	}
	dx, dy := m.target[0]-m.x, m.target[1]-m.y
	if left := math.Hypot(dx, dy); left > m.stride {
		m.x, m.y = m.x+dx*m.stride/left, m.y+dy*m.stride/left
	} else {
		m.x, m.y, m.status = m.target[0], m.target[1], "idle"
	}
}

func (m *mock) writeMap(w io.Writer) {
	var runs []int
	for y := 200; y < 320; y++ {
		runs = append(runs, 200, y, 120)
	}
	floor, _ := json.Marshal(runs)
	fmt.Fprintf(w, `{"__class":"ValetudoMap","metaData":{"version":2,"nonce":"%d"},"size":{"x":5000,"y":5000},"pixelSize":5,
		"layers":[{"type":"wall","pixels":[300,300]},{"type":"segment","pixels":[],"compressedPixels":%s}],
		"entities":[{"type":"charger_location","points":[1010,1010]},{"type":"robot_position","points":[%.0f,%.0f],"metaData":{"angle":90}}]}`,
		m.nonce, floor, m.x, m.y)
}
