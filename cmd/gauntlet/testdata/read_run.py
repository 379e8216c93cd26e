"""Read runs' datasets with pyarrow, check them against the summaries, and print digests."""

import hashlib
import json
import sys
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.dataset as ds

for run in map(Path, sys.argv[1:]):
    summary = json.loads((run / "summary.json").read_text())
    tables = {
        name: ds.dataset(run / name, format="arrow").to_table()
        for name in ("episodes", "steps", "findings", "metrics")
    }
    for table in tables.values():
        table.validate(full=True)
        assert json.loads(table.schema.metadata[b"gauntlet.spec"])["name"] == summary["system"]

    episodes, steps, findings, metrics = tables.values()
    kept = episodes.filter(episodes["steps_kept"])
    assert sorted(episodes["episode"].to_pylist()) == list(range(1, summary["episodes"] + 1))
    charged = summary["abandoned_episodes"] + summary["restored_episodes"]
    assert (
        pc.sum(episodes["steps"]).as_py() + charged
        == summary["steps"]
        == metrics["step"][-1].as_py()
    )
    assert pc.sum(kept["steps"]).as_py() == len(steps) == len(steps["step"].unique())
    assert (
        len(findings) == summary["failures"] == len(episodes.filter(pc.field("failure").is_valid()))
    )
    assert sum(findings["new"].to_pylist()) == summary["distinct_failures"] == summary["cases"]

    recorded = steps.to_pandas().set_index(["episode", "episode_step"]).sort_index()
    for path in (run / "failures").glob("*.json"):
        case = json.loads(path.read_text())
        rows = recorded.loc[case["episode"]]
        inherited = rows.index[0] - 1
        assert rows["action"].tolist() == case["actions"][inherited:]
        # A case lacks the field that a budget adds.
        own = len(case["trace"][0]["observation"])
        assert [row.tolist()[:own] for row in rows["next_observation"]] == [
            moment["observation"] for moment in case["trace"][inherited + 1 :]
        ]
        assert rows["failure"].iloc[-1] == case["failure"]

    everything = repr([table.to_pydict() for table in tables.values()])
    print(len(steps), hashlib.sha256(everything.encode()).hexdigest())
