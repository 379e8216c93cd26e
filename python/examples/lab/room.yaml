# What the lab cannot change, for `gauntlet suite transfer --lab`.
fixed: {stairs_west: 6, stairs_south: 3, stairs_east: 7, stairs_north: 7}
