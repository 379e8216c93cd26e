package catalog

import (
	"context"
	"slices"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/env/robot/mqtt"
	"github.com/gauntlet/gauntlet/env/robot/ros"
	"github.com/gauntlet/gauntlet/internal/config"
)

// Links lists the ways to reach a physical system. They are no [Systems], so that nothing
// but 'gauntlet execute' can act through one.
var Links = []Link{
	link("process", "a program that drives the system and speaks the process protocol", defaultProcessLink, openProcessLink),
	link("valetudo", "a vacuum robot that runs Valetudo, playing the vacuum game", defaultValetudo, openValetudo),
	link("mqtt", "a robot that speaks the process protocol through an MQTT broker", mqtt.DefaultConfig, mqtt.Open),
	link("ros", "a robot on ROS 1 or ROS 2, through rosbridge", ros.DefaultConfig, ros.Open),
}

// Link is a kind of link. Open takes what Defaults returns.
type Link struct {
	Entry
	Open func(ctx context.Context, options any) (robot.Link, error)
}

func link[O any, L robot.Link](name, summary string, defaults func() O, open func(context.Context, O) (L, error)) Link {
	return Link{entry(name, summary, defaults), func(ctx context.Context, options any) (robot.Link, error) {
		return open(ctx, *options.(*O))
	}}
}

// LinkKinds is the links as the config reader needs them.
func LinkKinds() config.Kinds {
	kinds := config.Kinds{}
	for _, l := range Links {
		kinds["system"] = append(kinds["system"], l.Kind)
	}
	return kinds
}

// OpenLink connects through the link that a decoded config chose.
func OpenLink(ctx context.Context, choice config.Choice) (robot.Link, error) {
	return Links[slices.IndexFunc(Links, func(l Link) bool { return l.Name == choice.Kind })].Open(ctx, choice.Options)
}
