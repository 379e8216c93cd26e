package ros

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// goal is one goal that has been sent. The fields below done are set before it closes.
type goal struct {
	id, server string
	done       chan struct{}
	outcome
	// trouble is an ending that says nothing about the robot.
	trouble error
}

type outcome struct {
	succeeded, aborted, timedOut bool
}

func (o outcome) message() object {
	return object{"succeeded": o.succeeded, "aborted": o.aborted, "timed_out": o.timedOut}
}

// statuses names the ways in which a goal ends, by version of ROS.
var statuses = map[int]map[int]string{
	1: {2: "cancelled", 3: "succeeded", 4: "aborted", 5: "rejected", 8: "cancelled", 9: "lost"},
	2: {4: "succeeded", 5: "cancelled", 6: "aborted"},
}

// finish ends the goal with this id, if it is ours. The caller holds the mutex.
func (l *Link) finish(id string, status int, problem string) {
	g := l.goals[id]
	if g == nil {
		return
	}
	switch name := statuses[l.plan.ROS][status]; {
	case problem != "":
		g.trouble = fmt.Errorf("rosbridge could not send the goal to %s: %.200q", g.server, problem)
	case name == "succeeded", name == "aborted":
		g.succeeded, g.aborted = name == "succeeded", name == "aborted"
	default:
		g.trouble = fmt.Errorf("the goal of %s was %s (status %d)", g.server, cmp.Or(name, "ended"), status)
	}
	delete(l.goals, id)
	close(g.done)
	l.wake()
}

// hearResult takes a message from the result topic of a ROS 1 action server.
func (l *Link) hearResult(message object) {
	status, _ := message["status"].(object)
	goalID, _ := status["goal_id"].(object)
	id, _ := goalID["id"].(string)
	code, _ := status["status"].(float64)
	l.finish(id, int(code), "")
}

func (l *Link) sendGoal(g *goal, kind string, message any) error {
	l.locked(func() { l.goals[g.id] = g })
	if l.plan.ROS == 1 {
		return l.publish(g.server+"/goal", object{"header": object{}, "goal_id": object{"id": g.id}, "goal": message})
	}
	l.calls.replies.Store(g.id, func(reply *incoming) {
		problem := ""
		if !reply.Result {
			problem = fmt.Sprint(reply.Values)
		}
		l.locked(func() { l.finish(g.id, reply.Status, problem) })
	})
	return l.calls.send(object{"op": "send_action_goal", "id": g.id, "action": g.server, "action_type": kind, "args": message})
}

func (l *Link) sendCancel(g *goal) error {
	if l.plan.ROS == 1 {
		return l.publish(g.server+"/cancel", object{"id": g.id})
	}
	// A rosbridge that runs goals in the connection's own thread hears only the other connection.
	// Either may be the one that is left.
	message := object{"op": "cancel_action_goal", "id": g.id, "action": g.server}
	if err, other := l.topics.send(message), l.calls.send(message); other != nil {
		return err
	}
	return nil
}

// cancel returns once the goal has ended. It keeps asking, because a request that comes
// before the server has accepted the goal is dropped.
func (l *Link) cancel(ctx context.Context, g *goal) error {
	const again = 100 * time.Millisecond
	for late := time.After(l.plan.Timeout); ; {
		if err := l.sendCancel(g); err != nil {
			return err
		}
		select {
		case <-g.done:
			return nil
		case <-time.After(again):
		case <-late:
			return fmt.Errorf("%s did not confirm within %v that its goal is cancelled; is the server running?", g.server, l.plan.Timeout)
		case <-ctx.Done():
			return fmt.Errorf("%s has not confirmed that its goal is cancelled: %w", g.server, context.Cause(ctx))
		}
	}
}

// pursue sends a goal and waits for its outcome. A failure on the way cancels it.
func (r *run) pursue(c command, message any) (outcome, error) {
	l, g := r.link, &goal{id: newID(), server: c.Goal, done: make(chan struct{})}
	if err := r.actuate(func() error { return l.sendGoal(g, c.Type, message) }); err != nil {
		return outcome{}, err
	}
	var ended bool
	inTime, err := r.await(l.plan.GoalTimeout, func() bool {
		ended = l.goals[g.id] == nil
		return ended || r.failing()
	})
	switch {
	case err != nil:
		return outcome{}, err
	case ended:
		return g.outcome, g.trouble
	}
	// Only a server that confirms was ever working on the goal, so its absence is no finding.
	return outcome{timedOut: !inTime}, l.cancel(r.ctx, g)
}
