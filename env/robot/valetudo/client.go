package valetudo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	goToCapability    = "GoToLocationCapability"
	controlCapability = "BasicControlCapability"
	maxAnswerBytes    = 64 << 20
)

// client makes each request once, and to the configured address alone.
type client struct {
	http   *http.Client
	header http.Header
	base   *url.URL
}

func newClient(s Config) (*client, error) {
	to, err := s.Endpoint("url", s.URL, "http://192.168.1.30")
	if err != nil {
		return nil, err
	}
	c := &client{base: to.URL.JoinPath("api/v2/robot")}
	if c.http, c.header, err = to.HTTP(); err != nil {
		return nil, err
	}
	c.http.Timeout = s.StaleAfter
	return c, nil
}

func (c *client) request(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.Header = c.header.Clone(); body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from Valetudo: %w", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return nil, setting.Errorf("password_env", "Valetudo wants a username and password, and was not given the right ones")
	case status/100 == 3:
		return nil, setting.Errorf("url", "redirects to %.100q, and no redirect is followed", response.Header.Get("Location"))
	case status != http.StatusOK:
		return nil, fmt.Errorf("%s %s was answered with status %d: %.200q", method, request.URL, status, answer)
	case err != nil:
		return nil, fmt.Errorf("the answer to %s %s broke off: %w", method, request.URL, err)
	case len(answer) > maxAnswerBytes:
		return nil, fmt.Errorf("the answer to %s %s is larger than the limit of %d MiB", method, request.URL, maxAnswerBytes>>20)
	}
	return answer, nil
}

func (c *client) get(ctx context.Context, path string) ([]byte, error) {
	return c.request(ctx, http.MethodGet, path, nil)
}

func decode(what string, answer []byte, into any) error {
	if json.Unmarshal(answer, into) != nil {
		return fmt.Errorf("the answer for %s is not Valetudo's: %.80q", what, answer)
	}
	return nil
}

func (c *client) checkCapabilities(ctx context.Context) error {
	var offered []string
	answer, err := c.get(ctx, "capabilities")
	if err = cmp.Or(err, decode("capabilities", answer, &offered)); err != nil {
		return err
	}
	for _, needed := range []string{goToCapability, controlCapability} {
		if !slices.Contains(offered, needed) {
			return setting.Errorf("url", "this robot lacks Valetudo's %s, without which it cannot be sent to a mark and stopped", needed)
		}
	}
	return nil
}

func (c *client) goTo(ctx context.Context, target [2]int) error {
	body := fmt.Appendf(nil, `{"action":"goto","coordinates":{"x":%d,"y":%d}}`, target[0], target[1])
	_, err := c.request(ctx, http.MethodPut, "capabilities/"+goToCapability, body)
	return err
}

func (c *client) stop(ctx context.Context) error {
	_, err := c.request(ctx, http.MethodPut, "capabilities/"+controlCapability, []byte(`{"action":"stop"}`))
	return err
}

// condition is what the robot says of itself. Valetudo asks it anew for each request.
type condition struct {
	moving  bool
	battery *float64
}

// parseCondition returns an error unless the robot is at rest or on its way to a target.
func parseCondition(answer []byte) (now condition, err error) {
	var attributes []struct {
		Class string `json:"__class"`
		// Value is not a string in every kind of attribute.
		Value any
		Level *float64
		Error struct{ Message string }
	}
	if err := decode("attributes", answer, &attributes); err != nil {
		return now, err
	}
	err = errors.New("the robot reports no status")
	for _, attribute := range attributes {
		switch attribute.Class {
		case "BatteryStateAttribute":
			now.battery = attribute.Level
		case "StatusStateAttribute":
			switch status, _ := attribute.Value.(string); status {
			case "idle", "docked", "paused", "moving":
				now.moving, err = status == "moving", nil
			case "error":
				err = fmt.Errorf("the robot reports an error: %.200q", attribute.Error.Message)
			default:
				err = fmt.Errorf("the robot is busy with something else: its status is %.40q", status)
			}
		}
	}
	return now, err
}
