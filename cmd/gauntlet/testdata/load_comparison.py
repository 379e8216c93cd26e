"""Checks gauntlet.load and the notebook against a real comparison with a grid."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import gauntlet

results = gauntlet.load(sys.argv[1])
labels = ["grid.system.controller", "group", "seed"]
runs = results.runs.set_index(labels)
assert len(runs) == 18
assert set(runs["grid.tester.discount"].dropna()) == {0.5, 0.9}
assert runs["failures"].sum() > 0
for table, column in [("steps", "steps"), ("episodes", "episodes"), ("findings", "failures")]:
    rows = getattr(results, table).groupby(labels, observed=True).size().to_dict()
    assert rows == runs.loc[runs[column] > 0, column].to_dict(), table

clean = gauntlet.load(runs.loc[runs["failures"] == 0, "out"].iloc[0])
assert clean.findings.empty
assert list(clean.findings.columns[-3:]) == ["signature", "risk", "new"]

one = gauntlet.load(runs["out"].iloc[1])
assert one.summary["seed"] == 2
assert set(one.episodes["seed"]) == {2}
assert one.episodes["episode_seed"].nunique() > 1
assert one.arrow("metrics", ["step"]).column_names == ["group", "tester", "seed", "step"]

file = Path(gauntlet.__file__).parents[1] / "compare_strategies.ipynb"
notebook = nbformat.read(file, as_version=4)
assert not any(cell.get("outputs") for cell in notebook.cells), "clear the notebook's outputs"
# What the notebook works out from the datasets must agree with the summary.
agreement = """
assert len(runs) == 9
assert variety["failures"].to_dict() == runs.groupby("group")["failures"].sum().to_dict()
last = metrics.groupby(["group", "seed"])["distinct_failures"].max().groupby("group")
for group in table["groups"]:
    assert abs(interquartile_mean(last.get_group(group["name"])) - group["metric"]["value"]) < 1e-9
"""
notebook.cells.append(nbformat.v4.new_code_cell(agreement))
NotebookClient(notebook).execute()
outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
assert not [output for output in outputs if output.get("name") == "stderr"]
