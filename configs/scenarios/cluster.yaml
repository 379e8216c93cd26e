# Our own model of a cluster: a simple scheduler on three nodes. It is not Hadoop.
# The workload's weights, the kinds of node fault and the invariants come from a published
# test of a self-adaptive Hadoop cluster, whose control law is not given. All else is ours.
version: 1
name: cluster
vars:
  job:     {range: [0, 3], init: 0}    # tasks submitted in this round
  owed:    {range: [0, 9], init: 0}    # tasks submitted and not finished
  share:   {range: [1, 3], init: 1}    # the tuned parameter: how many tasks may run at once
  spent:   {range: [0, 24], init: 0}   # node-rounds in this period, of a budget of 24
  active1: {values: [false, true], init: false}
  active2: {values: [false, true], init: false}
  active3: {values: [false, true], init: false}
defs:
  # A failing job cancels itself before it has any task.
  tasks: >-
    workload == 'failing' ? 0 : (workload in ['sort', 'terasort', 'pentomino'] ? 3
    : (workload in ['sleep', 'pi', 'dfs_read', 'sort_check'] ? 1 : 2))
  "answers(node)": "node in ['up', 'sticky']"
  # The backlog stands for the mean response time. Its band is 2 to 4.
  due: "spent > 18 || owed < 2 ? max(share - 1, 1) : (owed > 4 ? min(share + 1, 3) : share)"
machines:
  workload:   # weights are in 55ths
    init: dfs_write
    after: 1
    usage:
      dfs_write:    {dfs_write: 33, random_text: 4, dfs_read: 8, pi: 4, pentomino: 4, sleep: 1, failing: 1}
      random_text:  {random_text: 33, dfs_write: 2, wordcount: 8, random_bytes: 2, sort: 6, pi: 2, sleep: 1, failing: 1}
      teragen:      {teragen: 33, random_text: 2, terasort: 14, pentomino: 4, sleep: 1, failing: 1}
      dfs_read:     {dfs_read: 33, random_text: 4, random_bytes: 2, pi: 8, pentomino: 6, sleep: 1, failing: 1}
      wordcount:    {wordcount: 33, dfs_write: 4, random_text: 6, sort: 4, pi: 4, pentomino: 2, sleep: 1, failing: 1}
      random_bytes: {random_bytes: 33, random_text: 4, teragen: 4, pi: 6, pentomino: 6, sleep: 1, failing: 1}
      sort:         {sort: 33, random_text: 4, teragen: 2, wordcount: 4, random_bytes: 2, pi: 4, sort_check: 4, sleep: 1, failing: 1}
      terasort:     {terasort: 33, pi: 6, pentomino: 4, teravalidate: 10, sleep: 1, failing: 1}
      pi:           {pi: 33, dfs_write: 8, random_text: 6, pentomino: 6, sleep: 1, failing: 1}
      pentomino:    {pentomino: 33, dfs_write: 6, random_text: 6, random_bytes: 4, pi: 4, sleep: 1, failing: 1}
      sort_check:   {sort_check: 33, random_text: 8, random_bytes: 4, pi: 2, pentomino: 6, sleep: 1, failing: 1}
      teravalidate: {teravalidate: 33, dfs_write: 4, random_text: 6, pi: 6, pentomino: 4, sleep: 1, failing: 1}
      sleep:        {dfs_write: 1, random_text: 1, teragen: 1, random_bytes: 1, pi: 1, pentomino: 1}
      failing:      {dfs_write: 1, random_text: 1, teragen: 1, random_bytes: 1, pi: 1, pentomino: 1}
  # A node is shut down, cut off, fails to activate for one round (sticky), or refuses queries until it is restarted (mute).
  node1:
    init: up
    after: 1
    usage:
      up:     {up: 95, down: 1, cut: 1, sticky: 2, mute: 1}
      down:   {down: 2, up: 1}
      cut:    {cut: 1, up: 1}
      sticky: {up: 1}
      mute:   {mute: 9, down: 1}
  node2:
    init: up
    after: 1
    usage:
      up:     {up: 95, down: 1, cut: 1, sticky: 2, mute: 1}
      down:   {down: 2, up: 1}
      cut:    {cut: 1, up: 1}
      sticky: {up: 1}
      mute:   {mute: 9, down: 1}
  node3:
    init: up
    after: 1
    usage:
      up:     {up: 95, down: 1, cut: 1, sticky: 2, mute: 1}
      down:   {down: 2, up: 1}
      cut:    {cut: 1, up: 1}
      sticky: {up: 1}
      mute:   {mute: 9, down: 1}
  period:
    series: [0, 1, 2, 3, 4, 5, 6, 7]
    after: 1
net:
  places: {idle: {tokens: 1}, changed: {}}
  transitions:
    world: {take: [idle], put: [changed], tick: {budget: 1}}
    round:
      take: [changed]
      put: [idle]
      do:
        - "job = owed > 6 ? 0 : tasks"
        - call schedule(job)
        - "assert noticed: sut.out1 != answers(node1) && sut.out2 != answers(node2) && sut.out3 != answers(node3)"
        - "assert tasks_kept: sut.queue + sut.busy1 + sut.busy2 + sut.busy3 == owed + job - sut.finished"
        - "owed = owed + job - sut.finished"
        - "active1 = sut.on1 && answers(node1) && (active1 || node1 == 'up')"
        - "active2 = sut.on2 && answers(node2) && (active2 || node2 == 'up')"
        - "active3 = sut.on3 && answers(node3) && (active3 || node3 == 'up')"
        - "assert placement: (active1 || !sut.busy1) && (active2 || !sut.busy2) && (active3 || !sut.busy3)"
        - "assert progress: owed == 0 || sut.busy1 || sut.busy2 || sut.busy3 || node1 != 'up' && node2 != 'up' && node3 != 'up'"
        - "if period == 0: spent = 0"
        - "assert tuned: sut.share == due"
        - "share = due"
        - "spent = spent + sut.on1 + sut.on2 + sut.on3"
sut:
  faults: [none, refusal, orphan, activation, double_loss, overspend]
  vars:
    queue:    {range: [0, 9], init: 0}
    finished: {range: [0, 3], init: 0}
    broken:   {range: [0, 3], init: 0}   # tasks that lost their node in this round
    share:    {range: [1, 3], init: 1}
    bill:     {range: [0, 24], init: 0}
    out1:     {values: [false, true], init: false}
    on1:      {values: [false, true], init: false}
    busy1:    {values: [false, true], init: false}
    out2:     {values: [false, true], init: false}
    on2:      {values: [false, true], init: false}
    busy2:    {values: [false, true], init: false}
    out3:     {values: [false, true], init: false}
    on3:      {values: [false, true], init: false}
    busy3:    {values: [false, true], init: false}
  calls:
    "schedule(submitted)":
      - "if fault != 'refusal' || node1 != 'mute': sut.out1 = !answers(node1)"
      - "if fault != 'refusal' || node2 != 'mute': sut.out2 = !answers(node2)"
      - "if fault != 'refusal' || node3 != 'mute': sut.out3 = !answers(node3)"
      - "sut.finished = (sut.busy1 && !sut.out1) + (sut.busy2 && !sut.out2) + (sut.busy3 && !sut.out3)"
      - "sut.broken = sut.busy1 + sut.busy2 + sut.busy3 - sut.finished"
      - "if fault == 'orphan': sut.broken = (sut.busy1 && node1 == 'down') + (sut.busy2 && node2 == 'down') + (sut.busy3 && node3 == 'down')"
      - "sut.queue = sut.queue + submitted + (fault == 'double_loss' ? min(sut.broken, 1) : sut.broken)"
      - "if period == 0: sut.bill = 0"
      - >-
        sut.share = sut.queue > 4 && (sut.bill <= 18 || fault == 'overspend') ? min(sut.share + 1, 3)
        : (sut.queue < 2 || sut.bill > 18 ? max(sut.share - 1, 1) : sut.share)
      - "sut.on1 = !sut.out1 && (sut.on1 || node1 == 'up' || fault == 'activation')"
      - "sut.on2 = !sut.out2 && (sut.on2 || node2 == 'up' || fault == 'activation') && sut.share - sut.on1 > 0"
      - "sut.on3 = !sut.out3 && (sut.on3 || node3 == 'up' || fault == 'activation') && sut.share - sut.on1 - sut.on2 > 0"
      - "sut.busy1 = sut.on1 && sut.queue > 0"
      - "sut.busy2 = sut.on2 && sut.queue - sut.busy1 > 0"
      - "sut.busy3 = sut.on3 && sut.queue - sut.busy1 - sut.busy2 > 0"
      - "sut.queue = sut.queue - sut.busy1 - sut.busy2 - sut.busy3"
      - "sut.bill = sut.bill + sut.on1 + sut.on2 + sut.on3"
risks: {tasks_kept: 10, placement: 5, progress: 5, noticed: 2}
rl:
  observe: [workload, node1, node2, node3, active1, active2, active3, owed, share, spent, period]
  horizon: 160
