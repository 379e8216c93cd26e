package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
)

// kettle is an outside system with a real-valued action, which spills when it holds too much.
func kettle() {
	brim := flag.Float64("brim", 2.5, "")
	flag.Parse()
	level := 0.0
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			Op     string
			Action [1]float64
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		switch request.Op {
		case "hello":
			fmt.Println(`{"protocol":1,"name":"kettle","horizon":6,"observation":[{"name":"level"}],` +
				`"actions":{"box":[{"name":"pour","min":0,"max":1}]},"failures":[{"name":"spilt","risk":1}]}`)
			continue
		case "close":
			return
		case "reset":
			level = 0
		}
		ending := ""
		if level += request.Action[0]; level >= *brim {
			ending = `,"failure":"spilt","terminated":true`
		}
		fmt.Printf(`{"observation":[%v]%s}`+"\n", level, ending)
	}
}
