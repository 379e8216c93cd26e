package main

import "os"

var suspensions []os.Signal
