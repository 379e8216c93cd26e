// Package scenario plays a model file as a game.
//
// A Petri net hands time to stimulus machines, whose events move the adaptation machines that
// the assertions hold the system to. The interpreter delivers events, then spends budgets, then
// fires a transition, and stops wherever more than one move is possible: that is one step of
// the game, and one edge of an exploration. The seed plays no part unless a [System] is connected.
//
// [Load] reads a model, built-in ones from configs/scenarios. [Model.Game] plays it against its own
// handlers and [Model.Connect] against real systems.
package scenario
