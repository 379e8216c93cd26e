package ros

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Open connects to rosbridge. It returns only after a whole, fresh reading, because rosbridge
// tells a client nothing about a wrong topic, type or field.
func Open(ctx context.Context, c Config) (*Link, error) {
	options, err := dialOptions(c)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(c)
	if err != nil {
		return nil, err
	}
	l := newLink(p)
	for _, s := range []**socket{&l.topics, &l.calls, &l.polls, &l.halts} {
		if err == nil {
			*s, err = dial(ctx, c, options, l.handle, l.fail)
		}
	}
	if err == nil {
		err = l.introduce(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func newLink(p *plan) *Link {
	l := &Link{plan: p, changed: make(chan struct{}, 1), goals: map[string]*goal{}, failed: make([]bool, len(p.Failures))}
	for _, name := range slices.Sorted(maps.Keys(p.sources)) {
		l.sources = append(l.sources, p.sources[name])
	}
	l.broken, l.fail = context.WithCancelCause(context.Background())
	return l
}

func (l *Link) introduce(ctx context.Context) error {
	if err := l.poll(ctx); errors.Is(err, errRefused) && strings.Contains(err.Error(), l.plan.Rosapi+"/get_time") {
		return fmt.Errorf(`%w; start rosapi beside rosbridge, or set rosapi: ""`, err)
	} else if err != nil {
		return err
	}
	for _, part := range []struct {
		op    string
		types map[string]string
	}{{"subscribe", l.plan.subscribed}, {"advertise", l.plan.published}} {
		for _, topic := range slices.Sorted(maps.Keys(part.types)) {
			if err := l.checkType(ctx, topic, part.types[topic]); err != nil {
				return err
			}
			if err := l.topics.send(object{"op": part.op, "id": newID(), "topic": topic, "type": part.types[topic]}); err != nil {
				return err
			}
		}
	}
	// Two readings a period apart outlast whatever latched publishers deliver at first.
	reading := robot.NewReading(l.Spec())
	if err := l.Observe(ctx, reading); err != nil {
		return err
	}
	if err := l.begin(ctx).perform(nil, nil); err != nil {
		return err
	}
	return l.Observe(ctx, reading)
}

// checkType compares a topic with what ROS knows of it, before our own use makes it exist.
func (l *Link) checkType(ctx context.Context, topic, want string) error {
	if l.plan.Rosapi == "" {
		return nil
	}
	answer, err := l.polls.ask(ctx, l.plan.Rosapi+"/topic_type", object{"topic": topic})
	got, _ := answer["type"].(string)
	s := l.sourceOf(topic)
	switch {
	case err != nil:
		return err
	case got != "" && shortType(got) != shortType(want):
		return setting.Errorf("", "the robot's %s has the type %q, not %s", topic, got, want)
	case got == "" && s != nil && s.OnChange:
		// Its silence would otherwise pass for good news.
		return fmt.Errorf("the robot has no topic %s", topic)
	}
	return nil
}

func (l *Link) sourceOf(topic string) *source {
	if i := slices.IndexFunc(l.sources, func(s *source) bool { return s.Topic == topic && topic != "" }); i >= 0 {
		return l.sources[i]
	}
	return nil
}

// handle takes what answers no request of ours.
func (l *Link) handle(in *incoming) {
	message, _ := in.Msg.(object)
	switch s := l.sourceOf(in.Topic); {
	case in.Op == "status" && in.Level == "error":
		l.fail(fmt.Errorf("rosbridge reports %.200q", fmt.Sprint(in.Msg)))
	case in.Op != "publish" || message == nil:
	case s != nil:
		l.locked(func() { l.hear(s, message) })
	default:
		l.locked(func() { l.hearResult(message) })
	}
}
