package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"time"
)

// ladder is an outside system that fails at its sixth rung. Its flags make it misbehave.
func ladder() {
	fault, at := flag.String("fault", "", ""), flag.Int("at", 50, "the step that has the fault")
	top, offset := flag.Int("top", 6, ""), flag.Float64("offset", 0, "added to each observation")
	learns := flag.Bool("learns", false, "add a rung after each fall, while learning is on")
	flag.Parse()
	rung, steps, learning := 0, 0, *learns
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			Op           string
			Seed, Action int
			Learning     bool
			Snapshot     [2]int
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		switch request.Op {
		case "hello":
			fmt.Println(`{"protocol":1,"name":"ladder","horizon":12,"observation":[{"name":"rung"}],"measurements":[{"name":"gap"}],` +
				fmt.Sprintf(`"learns":%t,"snapshots":%[1]t,`, *learns) +
				`"margin":"gap","actions":{"names":["down","up"]},"failures":[{"name":"fell","risk":2}]}`)
			continue
		case "close":
			return
		case "snapshot":
			fmt.Printf(`{"snapshot":[%d,%d]}`+"\n", rung, *top)
			continue
		case "restore":
			rung, *top = request.Snapshot[0], request.Snapshot[1]
		case "configure":
			learning = request.Learning
		case "reset":
			if rung = request.Seed % 3; *fault == "ignore-seed" {
				rung = int(time.Now().UnixNano() / 1000 % 3)
			}
		case "step":
			rung, steps = max(rung+2*request.Action-1, 0), steps+1
		}
		observation, ending := fmt.Sprint(float64(rung)+*offset), ""
		if request.Op == "step" && steps == *at {
			observation = misbehave(*fault, observation)
		}
		if rung >= *top {
			ending = `,"failure":"fell","signature":"\u001b[31m","terminated":true`
		}
		fmt.Printf(`{"observation":[%s],"measurements":[%d]%s}`+"\n", observation, *top-rung, ending)
		if learning && request.Op == "step" && rung >= *top {
			*top++
		}
	}
}

func misbehave(fault, observation string) string {
	switch fault {
	case "nan":
		return "NaN"
	case "size":
		return "1,2"
	case "rubbish":
		fmt.Println("debug: hello there")
	case "hang":
		time.Sleep(time.Hour)
	case "die":
		fmt.Fprintln(os.Stderr, "out of rungs")
		os.Exit(7)
	}
	return observation
}
