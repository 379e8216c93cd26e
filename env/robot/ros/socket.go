package ros

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// maxMessageBytes leaves room for maps.
const maxMessageBytes = 64 << 20

// incoming is any message from rosbridge. Msg and Values are text when they report an error.
type incoming struct {
	Op, Topic, Level string
	ID, Msg, Values  any
	Result           bool
	Status           int
}

// socket is one connection to rosbridge.
type socket struct {
	conn    *websocket.Conn
	timeout time.Duration
	// lost is cancelled, with the cause, once nothing more can be read.
	lost context.Context
	// replies holds a func(*incoming) for each id that awaits an answer.
	replies sync.Map
}

func dialOptions(c Config) (*websocket.DialOptions, error) {
	to, err := c.Endpoint("url", c.URL, "ws://127.0.0.1:9090")
	if err != nil {
		return nil, err
	}
	if c.Username != "" && c.TokenEnv != "" {
		return nil, setting.Errorf("token_env", "give either a token or a user")
	}
	client, header, err := to.HTTP()
	if err != nil {
		return nil, err
	}
	token, err := to.Secret("token_env", c.TokenEnv)
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return &websocket.DialOptions{HTTPClient: client, HTTPHeader: header}, err
}

// dial connects. Whatever answers no request goes to handle, and a lost connection to fail.
func dial(ctx context.Context, c Config, options *websocket.DialOptions, handle func(*incoming), fail func(error)) (*socket, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, c.URL, options) //nolint:bodyclose // The library closes it.
	if err != nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return nil, fmt.Errorf("cannot reach rosbridge at %s: %w", c.URL, err)
	}
	conn.SetReadLimit(maxMessageBytes)
	lost, lose := context.WithCancelCause(context.Background())
	s := &socket{conn: conn, timeout: c.Timeout, lost: lost}
	go func() {
		err := fmt.Errorf("lost the connection to rosbridge: %w", s.receive(handle, fail))
		lose(err)
		fail(err)
	}()
	return s, nil
}

// receive outlives a bad message, since a stop still needs the connection.
func (s *socket) receive(handle func(*incoming), fail func(error)) error {
	for {
		_, data, err := s.conn.Read(context.Background())
		if err != nil {
			return err
		}
		if err := s.dispatch(data, handle); err != nil {
			fail(err)
		}
	}
}

// dispatch turns a panic into an error, since on this goroutine it would end the program with no stop.
func (s *socket) dispatch(data []byte, handle func(*incoming)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic on a message from rosbridge: %v", cause)
		}
	}()
	message, err := decode(data)
	if err != nil {
		return err
	}
	if id, ok := message.ID.(string); !ok || message.Op != "service_response" && message.Op != "action_result" {
		handle(message)
	} else if reply, ok := s.replies.LoadAndDelete(id); ok {
		reply.(func(*incoming))(message)
	}
	return nil
}

func decode(data []byte) (*incoming, error) {
	var message incoming
	if json.Unmarshal(data, &message) == nil {
		return &message, nil
	}
	// On ROS 2, arrays of fixed length escape rosbridge's own change of these words to null.
	tidied := protocol.ReplaceNonFinite(data, func(string) string { return "null" })
	if json.Unmarshal(tidied, &message) != nil {
		return nil, fmt.Errorf("rosbridge sent %.80q, which is not a JSON message of its protocol", data)
	}
	return &message, nil
}

// send takes no context: the library closes a connection whose write is cancelled, and an
// interruption is just when a stop needs it.
func (s *socket) send(message object) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if err := context.Cause(s.lost); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	defer cancel()
	if err := s.conn.Write(ctx, websocket.MessageText, data); err != nil {
		return fmt.Errorf("lost the connection to rosbridge: %w", err)
	}
	return nil
}

// newID is random because rosbridge keeps the goals of all its clients in one table.
func newID() string { return "gauntlet-" + rand.Text() }

// call is a request to a service that has been sent.
type call struct {
	socket  *socket
	service string
	answer  chan *incoming
}

func (s *socket) request(service string, args any) (call, error) {
	c, id := call{s, service, make(chan *incoming, 1)}, newID()
	s.replies.Store(id, func(reply *incoming) { c.answer <- reply })
	return c, s.send(object{"op": "call_service", "id": id, "service": service, "args": args})
}

// errRefused is an answer, as opposed to silence.
var errRefused = errors.New("failed")

func (c call) wait(ctx context.Context) (object, error) {
	select {
	case reply := <-c.answer:
		return c.values(reply)
	case <-time.After(c.socket.timeout):
		return nil, c.late()
	case <-c.socket.lost.Done():
		return nil, context.Cause(c.socket.lost)
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the service %s: %w", c.service, context.Cause(ctx))
	}
}

func (c call) late() error {
	return fmt.Errorf("the service %s did not answer within %v", c.service, c.socket.timeout)
}

func (c call) values(reply *incoming) (object, error) {
	if !reply.Result {
		return nil, fmt.Errorf("the service %s %w: %.200q", c.service, errRefused, fmt.Sprint(reply.Values))
	}
	values, _ := reply.Values.(object)
	return values, nil
}

// obeyed also takes the success flag of std_srvs and its kin for an answer.
func (c call) obeyed(values object, err error) error {
	if values["success"] == false {
		return fmt.Errorf("the service %s %w: %.200q", c.service, errRefused, fmt.Sprint(values))
	}
	return err
}

func (s *socket) ask(ctx context.Context, service string, args any) (object, error) {
	c, err := s.request(service, args)
	if err != nil {
		return nil, err
	}
	return c.wait(ctx)
}
