package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/news"
)

var newsSystem = system("news", "a news service whose proxy fits a pool of servers to demand", news.DefaultConfig,
	func(_ context.Context, config news.Config, lanes int) (env.Game, error) {
		return news.New(config, lanes)
	})
