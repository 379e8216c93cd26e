package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
)

// rover is a physical system on a line. It logs each request to ops.log, and at its numbered
// step has the given trouble.
func rover() {
	trouble, at := flag.String("trouble", "", ""), flag.Int("at", 3, "")
	flag.Parse()
	log, _ := os.OpenFile("ops.log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	x, clock, steps, frozen := 0.0, 0, 0, false
	state := func() { fmt.Printf(`{"observation":[%v],"measurements":[%d]}`+"\n", x, clock) }
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			Op     string
			Action []float64
			Start  map[string]float64
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		fmt.Fprintln(log, request.Op, request.Action)
		if request.Op == "step" {
			steps++
		}
		switch troubled := request.Op == "step" && steps == *at && *trouble != ""; {
		case request.Op == "close":
			return
		case frozen:
		case request.Op == "hello":
			fmt.Println(`{"protocol":1,"name":"rover","observes":true,"horizon":6,"observation":[{"name":"x"}],"measurements":[{"name":"clock"}],` +
				`"start":[{"name":"x","min":-9,"max":9}],"actions":{"box":[{"name":"speed","min":-1,"max":1}]},"failures":[{"name":"fall","risk":10}]}`)
		case request.Op == "stop":
			fmt.Println("{}")
		case request.Op == "reset":
			x = request.Start["x"]
			state()
		case request.Op == "observe", troubled && *trouble == "stuck":
			state()
		case troubled && *trouble == "null":
			fmt.Println(`{"observation":[null],"measurements":[0],"failure":"fall"}`)
		case troubled && *trouble == "stray":
			fmt.Println("motor is hot")
			state()
			frozen = true
		case troubled && *trouble == "exit":
			os.Exit(7)
		case troubled:
			// A busy rover still answers stop.
			frozen = *trouble == "freeze"
		default:
			x, clock = x+request.Action[0], clock+1
			state()
		}
	}
	fmt.Fprintln(log, "input ended")
}
