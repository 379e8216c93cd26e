package ros

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// operations has each request's fields in the rosbridge protocol; a question mark means optional.
var operations = map[string]string{
	"advertise":          "id? topic type",
	"publish":            "id? topic msg",
	"subscribe":          "id? topic type? throttle_rate? queue_length? fragment_size? compression?",
	"call_service":       "id? service args? fragment_size? compression?",
	"send_action_goal":   "id? action action_type args? feedback? fragment_size? compression?",
	"cancel_action_goal": "id action",
}

// bridge stands in for rosbridge and a robot. It fails the test on what rosbridge would drop in
// silence. Like rosbridge on ROS 2 by default, it serves nothing on a connection during a call or a goal.
type bridge struct {
	t       *testing.T
	version int
	server  *httptest.Server

	sync.Mutex
	conns       []*websocket.Conn
	subscribers map[string]*websocket.Conn
	advertised  map[string]string
	types       map[string]string
	// commands lists what could move the robot, as "name message".
	commands []string
	// goals ends each running goal with a status, by id.
	goals map[string]func(status int)

	authorization string
	x             float64
	beam          any
	// stamp gives a message's stamp from the time. Zero keeps the message back.
	stamp func(now time.Duration) time.Duration
	// verdict ends goals at once, unless it is empty.
	verdict string
	// deaf counts the cancellations that are still to be dropped.
	deaf int
}

func newBridge(t *testing.T, version int) *bridge {
	b := &bridge{
		t: t, version: version, x: 0.5, beam: 1.0, verdict: "succeeded", stamp: func(now time.Duration) time.Duration { return now },
		subscribers: map[string]*websocket.Conn{}, advertised: map[string]string{}, goals: map[string]func(int){},
		types: map[string]string{"/bumper": "std_msgs/Bool"},
	}
	b.server = httptest.NewUnstartedServer(b)
	t.Cleanup(b.server.Close)
	go func() {
		for ticks := time.Tick(3 * time.Millisecond); t.Context().Err() == nil; <-ticks {
			b.set(b.sense)
		}
	}()
	return b
}

func (b *bridge) set(change func()) {
	b.Lock()
	defer b.Unlock()
	change()
}

func (b *bridge) sent() (commands []string) {
	b.set(func() { commands = slices.Clone(b.commands) })
	return commands
}

func (b *bridge) time(t time.Duration) object {
	if b.version == 1 {
		return object{"secs": t / time.Second, "nsecs": t % time.Second}
	}
	return object{"sec": t / time.Second, "nanosec": t % time.Second}
}

// now is a clock that is years from the client's.
func now() time.Duration { return time.Duration(time.Now().AddDate(-9, 0, 0).UnixNano()) }

func (b *bridge) sense() {
	stamp := b.stamp(now())
	if stamp == 0 {
		return
	}
	header := object{"stamp": b.time(stamp)}
	ranges := slices.Repeat([]any{2.0}, 90)
	ranges[1], ranges[2], ranges[89] = nil, 0.0, b.beam
	b.emit("/scan", object{"header": header, "range_min": 0.1, "range_max": 3.5, "ranges": ranges})
	b.emit("/odom", object{"header": header, "pose": object{"pose": object{
		"position": object{"x": b.x, "y": -0.25}, "orientation": object{"x": 0, "y": 0, "z": 1, "w": 1},
	}}})
}

func (b *bridge) emit(topic string, message object) {
	if conn := b.subscribers[topic]; conn != nil {
		write(conn, object{"op": "publish", "topic": topic, "msg": message})
	}
}

func write(conn *websocket.Conn, message object) {
	data, _ := json.Marshal(message)
	_ = conn.Write(context.Background(), websocket.MessageText, data)
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != b.authorization {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	b.set(func() { b.conns = append(b.conns, conn) })
	for {
		kind, data, err := conn.Read(context.Background())
		if err != nil {
			return
		}
		var request object
		if kind != websocket.MessageText || json.Unmarshal(data, &request) != nil {
			b.t.Errorf("%s is not JSON text", data)
			return
		}
		if problem := b.objection(request); problem != "" {
			b.t.Errorf("%s: %s", data, problem)
			return
		}
		var busy chan struct{}
		if b.set(func() { busy = b.serve(conn, request) }); busy != nil && b.version == 2 {
			select {
			case <-busy:
			case <-b.t.Context().Done():
			}
		}
	}
}

func (b *bridge) objection(request object) string {
	op, _ := request["op"].(string)
	fields := strings.Fields(operations[op])
	if len(fields) == 0 || b.version == 1 && strings.Contains(op, "action") {
		return "unknown op"
	}
	for _, name := range fields {
		if !strings.HasSuffix(name, "?") && request[name] == nil {
			return "lacks " + name
		}
	}
	for name, value := range request {
		text, isText := value.(string)
		_, isObject := value.(object)
		middle := map[string]string{"type": "/msg/", "action_type": "/action/"}[name]
		switch {
		case name != "op" && !slices.Contains(fields, name) && !slices.Contains(fields, name+"?"):
			return "unknown field " + name
		case name == "msg" || name == "args":
			if !isObject {
				return name + " is no object"
			}
		case !isText:
			return name + " is no string"
		case middle != "" && (strings.Count(text, "/") != b.version || b.version == 2 && !strings.Contains(text, middle)):
			return "a type of the other version"
		}
	}
	return ""
}

// serve returns a channel if the request lasts, and closes it at the end.
func (b *bridge) serve(conn *websocket.Conn, request object) chan struct{} {
	topic, _ := request["topic"].(string)
	id, _ := request["id"].(string)
	switch request["op"] {
	case "subscribe":
		b.subscribers[topic] = conn
		// Latched, and from a time when the robot was elsewhere.
		b.emit(topic, map[string]object{"/bumper": {"data": true}, "/odom": {"pose": object{"pose": object{"position": object{"x": 9}}}}}[topic])
	case "advertise":
		b.advertised[topic] = request["type"].(string)
	case "publish":
		b.publish(topic, request["msg"].(object))
	case "call_service":
		return b.call(conn, id, request["service"].(string), request["args"].(object))
	case "cancel_action_goal":
		b.cancel(id)
	case "send_action_goal":
		done := make(chan struct{})
		b.note(request["action"].(string), request["args"])
		b.start(id, func(status int) {
			write(conn, object{"op": "action_result", "id": id, "action": request["action"], "values": object{}, "status": status, "result": true})
			close(done)
		})
		return done
	}
	return nil
}

func (b *bridge) note(name string, message any) {
	data, _ := json.Marshal(message)
	b.commands = append(b.commands, name+" "+string(data))
}

func (b *bridge) publish(topic string, message object) {
	switch b.advertised[topic] {
	case "":
		b.t.Errorf("%s was not advertised", topic)
	case "actionlib_msgs/GoalID":
		b.cancel(message["id"].(string))
	case "move_base_msgs/MoveBaseActionGoal":
		b.note(topic, message["goal"])
		b.emit("/move_base/result", object{"status": object{"goal_id": object{"id": "another client's"}, "status": 4}})
		b.start(message["goal_id"].(object)["id"].(string), func(status int) {
			b.emit("/move_base/result", object{"status": object{"goal_id": message["goal_id"], "status": status}})
		})
	default:
		b.note(topic, message)
	}
}

func (b *bridge) start(id string, end func(status int)) {
	if b.goals[id] = end; b.verdict != "" {
		b.end(id, b.verdict)
	}
}

func (b *bridge) end(id, verdict string) {
	if end := b.goals[id]; end != nil {
		delete(b.goals, id)
		end(map[string][2]int{"succeeded": {3, 4}, "aborted": {4, 6}, "cancelled": {2, 5}}[verdict][b.version-1])
	}
}

func (b *bridge) cancel(id string) {
	if b.deaf--; b.deaf < 0 {
		b.end(id, "cancelled")
	}
}

func (b *bridge) running() (ids []string) {
	b.set(func() { ids = slices.Collect(maps.Keys(b.goals)) })
	return ids
}

func (b *bridge) call(conn *websocket.Conn, id, service string, args object) chan struct{} {
	reply := object{"op": "service_response", "id": id, "service": service, "result": true}
	switch service {
	case "/rosapi/get_time":
		reply["values"] = object{"time": b.time(now())}
	case "/rosapi/topic_type":
		reply["values"] = object{"type": b.types[args["topic"].(string)]}
	case "/charge":
		reply["values"] = object{"level": 0.75}
	case "/hang":
		b.note(service, args)
		return make(chan struct{})
	case "/place", "/brake", "/jammed":
		b.note(service, args)
		reply["values"] = object{"success": service != "/jammed"}
	default:
		reply["values"], reply["result"] = fmt.Sprintf("Service %s does not exist", service), false
	}
	write(conn, reply)
	return nil
}
