package catalog

import "github.com/gauntlet/gauntlet/env/platoon"

var platoonSystem = system("platoon", "electric vehicles that form platoons under adaptation rules", platoon.DefaultConfig, platoon.New)
