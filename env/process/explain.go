package process

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// loss is trouble that a fresh process may cure, unlike a breach of the protocol.
type loss string

func (l loss) Error() string { return string(l) }

// explain words what went wrong with a request, and decides whether it is a loss.
func (c *child) explain(op string, err error) error {
	var cause string
	log := c.log.String()
	if missed, ok := errors.AsType[*timeoutError](err); ok {
		cause = fmt.Sprintf("the system did not answer %s within %v%s", op, missed.limit, timeoutHint(op, c.censor.Replace(missed.unfinished)))
	} else if exit, ok := errors.AsType[exitError](err); ok {
		cause = fmt.Sprintf("the system %s before answering %s", exit, op)
	} else if refusal, ok := errors.AsType[protocol.ErrorReply](err); ok {
		text := c.censor.Replace(string(refusal))
		cause = fmt.Sprintf("the system answered %s with %s", op, protocol.ErrorReply(text))
		// A traceback ends with the error's own words.
		if strings.HasSuffix(strings.TrimSpace(log), strings.TrimSpace(protocol.Printable(text))) {
			return loss(cause)
		}
	} else {
		return env.Breach{Cause: fmt.Errorf("the system's reply to %s is invalid: %s", op, c.censor.Replace(err.Error()))}
	}
	if ending := tellingEnd(log); ending != "" {
		cause += "; its standard error ends " + ending
	}
	return loss(cause)
}

func timeoutHint(op, unfinished string) string {
	switch {
	case unfinished != "":
		return " (it printed " + protocol.Quote(unfinished) + " without a newline)"
	case op == protocol.OpHello:
		return " (it must flush its output after each reply; if it is only slow, raise start_timeout)"
	}
	return ""
}
