//go:build !linux

package process

var newLoneOutlet newOutlet = newPlainOutlet
