"""Read the folder of a run or a comparison into tables."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas
    import pyarrow

_FORMAT_VERSION = 1
_DATASETS = ("episodes", "steps", "findings", "metrics")
_VECTORS = ("observation", "action_vector", "next_observation", "measurements")


def load(path: str | os.PathLike[str]) -> Results:
    """Load a run or a comparison, finished or not. Each table is read when it is first used."""
    folder = Path(path).expanduser()
    summary, plan = _read_json(folder / "summary.json"), _read_json(folder / "plan.json")
    if plan is not None:
        return Results(folder, summary, _planned_runs(folder, plan))
    if not (folder / "episodes").is_dir():
        raise FileNotFoundError(f"{folder} is not the folder of a run or a comparison")
    tester, seed = (summary["tester"], summary["seed"]) if summary else (None, None)
    return Results(folder, summary, {folder: {"group": tester, "tester": tester, "seed": seed}})


class Results:
    """Every table starts with the columns that say which run a row is from."""

    def __init__(
        self, path: Path, summary: dict[str, Any] | None, labels: dict[Path, dict[str, Any]]
    ) -> None:
        self.path = path
        self.summary = summary
        """What summary.json holds, or None until that is written."""
        self._labels = labels

    def __repr__(self) -> str:
        return f"gauntlet.load({str(self.path)!r})"

    @cached_property
    def runs(self) -> pandas.DataFrame:
        """A row for each run that has a summary; nested keys are joined by dots."""
        import pandas

        rows = []
        for folder, labels in self._labels.items():
            if summary := _read_json(folder / "summary.json"):
                rows.append({**labels, **_flatten(summary), "out": str(folder)})
        return pandas.DataFrame(rows)

    @cached_property
    def episodes(self) -> pandas.DataFrame:
        return self.arrow("episodes").to_pandas()

    @cached_property
    def steps(self) -> pandas.DataFrame:
        """A vector is a read-only array, which the steps with an equal one share."""
        steps = self.arrow("steps")
        vectors = _shared_arrays([chunk for name in _VECTORS for chunk in steps[name].chunks])
        frame = steps.drop_columns(list(_VECTORS)).to_pandas()
        for name, column in zip(_VECTORS, vectors.reshape(len(_VECTORS), len(steps))):
            frame.insert(steps.column_names.index(name), name, column)
        return frame

    @cached_property
    def named_steps(self) -> pandas.DataFrame:
        """The steps, with a column for each field of a vector, and actions by name."""
        import pandas
        import pyarrow.dataset

        frames = []
        for folder, labels in self._labels.items():
            if parts := _parts(folder / "steps"):
                declared = pyarrow.dataset.dataset(parts, format="arrow").schema.metadata
                steps = Results(folder, None, {folder: labels}).arrow("steps")
                frames.append(_name_fields(steps, json.loads(declared[b"gauntlet.spec"])))
        return pandas.concat(frames, ignore_index=True) if frames else self.steps

    @cached_property
    def findings(self) -> pandas.DataFrame:
        return self.arrow("findings").to_pandas()

    @cached_property
    def metrics(self) -> pandas.DataFrame:
        return self.arrow("metrics").to_pandas()

    def arrow(self, dataset: str, columns: Sequence[str] | None = None) -> pyarrow.Table:
        """One dataset of all runs, with only the given columns of its own if any are named."""
        import pyarrow
        import pyarrow.dataset

        if dataset not in _DATASETS:
            raise ValueError(f"there is no dataset {dataset!r}; choose from {', '.join(_DATASETS)}")
        names = dict.fromkeys(name for labels in self._labels.values() for name in labels)
        label_columns = {
            name: _compact(pyarrow.array([labels.get(name) for labels in self._labels.values()]))
            for name in names
        }
        tables = []
        for index, folder in enumerate(self._labels):
            if parts := _parts(folder / dataset):
                data = pyarrow.dataset.dataset(parts, format="arrow")
                # The label "seed" is the run's.
                own = {"episode_seed" if n == "seed" else n: n for n in data.schema.names}
                table = data.to_table([own[name] for name in columns or own])
                table = table.rename_columns(list(columns or own))
                rows = pyarrow.repeat(index, len(table))
                for position, (name, values) in enumerate(label_columns.items()):
                    table = table.add_column(position, name, values.take(rows))
                tables.append(table)
        if not tables:
            raise FileNotFoundError(f"no run in {self.path} has written its {dataset} yet")
        return pyarrow.concat_tables(tables)


def _parts(dataset: Path) -> list[str]:
    return sorted(map(str, dataset.glob("[!.]*.arrow")))


def _shared_arrays(chunks: list[pyarrow.ListArray]) -> Any:
    """An array takes over 100 bytes beside its numbers, so equal vectors share one."""
    import numpy
    import pyarrow

    # Arrow finds equal bytes, but not equal lists.
    as_bytes, width = [], numpy.dtype(float).itemsize
    for chunk in chunks:
        ends = pyarrow.py_buffer(chunk.offsets.to_numpy().astype(numpy.int64) * width)
        buffers = [None, ends, pyarrow.py_buffer(chunk.values.to_numpy())]
        as_bytes.append(pyarrow.Array.from_buffers(pyarrow.large_binary(), len(chunk), buffers))
    coded = pyarrow.chunked_array(as_bytes, pyarrow.large_binary()).dictionary_encode()
    if not len(coded):
        return numpy.empty(0, object)
    distinct = coded.chunks[-1].dictionary
    _, offsets, data = distinct.buffers()
    bounds = numpy.frombuffer(offsets, numpy.int64, len(distinct) + 1) // width
    numbers = numpy.frombuffer(data, float, bounds[-1])
    numbers.flags.writeable = False
    arrays = numpy.fromiter((numbers[a:b] for a, b in zip(bounds, bounds[1:])), object)
    return arrays[numpy.concatenate([chunk.indices.to_numpy() for chunk in coded.chunks])]


def _name_fields(steps: pyarrow.Table, spec: dict[str, Any]) -> pandas.DataFrame:
    import pandas
    import pyarrow.compute

    compute: Any = pyarrow.compute  # Its functions are made at import, so mypy misses them.
    vectors = {
        "observation": spec["observation"],
        "action_vector": spec["actions"].get("box"),
        "next_observation": spec["observation"],
        "measurements": spec.get("measurements"),
    }
    indices = {"action": spec["actions"].get("names"), "system_action": spec.get("system_actions")}
    frames = [steps.drop_columns(list(vectors)).to_pandas()]
    for column, names in indices.items():
        frames[0][column] = frames[0][column].map(dict(enumerate(names or ())))
    for column, fields in vectors.items():
        if fields:
            # The vector of a lost step may be empty, and is filled up with NaN.
            full = compute.list_slice(steps[column], 0, len(fields), return_fixed_size_list=True)
            numbers = full.combine_chunks().flatten().to_numpy(False).reshape(-1, len(fields))
            names = [f"{column}.{field['name']}" for field in fields]
            frames.append(pandas.DataFrame(numbers, columns=names))
    return pandas.concat(frames, axis=1)


def _compact(values: pyarrow.Array) -> pyarrow.Array:
    """Keeps a label's text from being copied for each of a million steps."""
    return values.dictionary_encode() if values.type == "string" else values


def _read_json(file: Path) -> dict[str, Any] | None:
    if not file.is_file():
        return None
    content: dict[str, Any] = json.loads(file.read_bytes())
    if content.get("format_version", 0) > _FORMAT_VERSION:
        raise ValueError(f"{file} was written by a newer Gauntlet; update this package")
    return content


def _planned_runs(folder: Path, plan: dict[str, Any]) -> dict[Path, dict[str, Any]]:
    groups = [(table, group) for table in plan["tables"] for group in table["groups"]]
    settings = [s for table, group in groups for s in table["settings"] + group["settings"]]
    textual = {s["key"] for s in settings if _number(s["value"]) is None}
    runs = {}
    for table, group in groups:
        labels = {"group": group["name"], "tester": group["tester"]}
        if "side" in table:
            labels["side"] = table["side"]
        for setting in table["settings"] + group["settings"]:
            key, value = setting["key"], setting["value"]
            labels[f"grid.{key}"] = value if key in textual else _number(value)
        for seed in range(plan["first_seed"], plan["first_seed"] + plan["seeds"]):
            runs[folder / group["dir"] / f"seed-{seed}"] = {**labels, "seed": seed}
    return runs


def _number(text: str) -> float | None:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return None


def _flatten(value: Any, key: str = "") -> dict[str, Any]:
    if not isinstance(value, (dict, list)):
        return {key: value}
    flat: dict[str, Any] = {}
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
        flat.update(_flatten(inner, f"{key}.{name}" if key else str(name)))
    return flat
