"""Models, and what comes of them. Options have the names and meanings of the commands'."""

import html
import json
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._frames import Responses, to_pandas
from ._library import Handle, Progress, Run, UsageError, c_json, c_text, lib, take_text, text_of

FilePath = str | os.PathLike[str]
Names = str | Sequence[str]
Codes = str | float | Sequence[str | float]

# An array has a column for each item, in the order in which they are declared.
Data = pd.DataFrame | NDArray[Any] | FilePath


class Reading(TypedDict, total=False):
    """How responses are read."""

    observe: Names
    missing: Codes
    carry: Names
    lowest: int
    weight: str
    long: Sequence[str]
    repeats: Literal["first", "last"]
    encoding: str
    cas: bool


@dataclass(frozen=True)
class Node:
    """A skill, item or group. Its states run from the highest to the lowest."""

    name: str
    kind: Literal["skill", "item", "group"]
    task: str | None
    title: str | None
    column: str
    labels: list[str]
    states: list[str]
    values: list[float]
    parents: list[str]


@dataclass(frozen=True, repr=False)
class Chart:
    """A picture, which a notebook shows."""

    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: FilePath) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")


def _c_path(path: FilePath | None) -> bytes | None:
    return None if path is None else c_text(os.fsencode(path))


def load(path: FilePath) -> "Model":
    """Compiles a .pnet file."""
    return Model(Run().call(lib.pnet_compile, lib.pnet_model_free, _c_path(path), None))


def loads(text: str, path: FilePath | None = None) -> "Model":
    """Compiles a source text. Its imports and sheets are looked for beside `path`."""
    return Model(Run().call(lib.pnet_compile, lib.pnet_model_free, _c_path(path), c_text(text)))


def _restore(serialized: str) -> "Model":
    run = Run(quiet=True)  # its warnings were given when it was loaded
    return Model(run.call(lib.pnet_deserialize, lib.pnet_model_free, c_text(serialized)))


class Model:
    """A compiled model, from `load` or `loads`. It never changes, and threads may share it.

    The long methods also take `threads` (by default all cores) and `progress`, which is called with
    the share that is done.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._local = threading.local()

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _restore, (take_text(lib.pnet_serialize(self._handle)),)

    def __repr__(self) -> str:
        counts = (("skill", len(self.skills)), ("item", len(self.items)))
        listed = ", ".join(f"{count} {word}{'' if count == 1 else 's'}" for word, count in counts)
        return f"<pnet.Model {self.name}: {listed}>"

    @cached_property
    def _description(self) -> Any:
        return json.loads(take_text(lib.pnet_describe(self._handle)))

    @property
    def name(self) -> str:
        return str(self._description["name"])

    @cached_property
    def nodes(self) -> Mapping[str, Node]:
        """By full name, as they are declared."""
        return {node["name"]: Node(**node) for node in self._description["nodes"]}

    @property
    def skills(self) -> list[str]:
        return [name for name, node in self.nodes.items() if node.kind == "skill"]

    @property
    def items(self) -> list[str]:
        return [name for name, node in self.nodes.items() if node.kind == "item"]

    def table(self, node: str) -> pd.DataFrame:
        """A column for each parent, the first varying fastest, and then one for each state."""
        return to_pandas(
            Run().call(lib.pnet_table, lib.pnet_frame_free, self._handle, c_text(node))
        )

    def parameters(self) -> pd.DataFrame:
        """The resolved parameters: node, step, parent, group, parameter, value and se."""
        return to_pandas(Run().call(lib.pnet_parameters, lib.pnet_frame_free, self._handle))

    def plot(
        self,
        node: str | None = None,
        *,
        where: Mapping[str, Names] | None = None,
        color: str | None = None,
    ) -> Chart:
        """A node's table, in the rows `where` parents have these states; or the network."""
        rows = [
            f"{parent}={states if isinstance(states, str) else ','.join(states)}"
            for parent, states in (where or {}).items()
        ]
        name = None if node is None else c_text(node)
        options = c_json({"where": rows, "color": color})
        return Chart(text_of(Run().call(lib.pnet_plot, lib.pnet_free, self._handle, name, options)))

    def _name_columns(self, data: Data) -> pd.DataFrame | FilePath:
        if isinstance(data, (pd.DataFrame, str, os.PathLike)):
            return data
        if not isinstance(data, np.ndarray):
            raise TypeError(f"responses are a DataFrame, an array or a path, not {type(data)}")
        if data.dtype.names:
            return pd.DataFrame(data)
        columns = [self.nodes[item].column for item in self.items]
        if data.ndim != 2 or data.shape[1] != len(columns):
            raise UsageError(
                f"an array needs a row for each person and a column for each of the {len(columns)} "
                f"items, but its shape is {data.shape}; a DataFrame can name other columns"
            )
        return pd.DataFrame(data, columns=columns, copy=False)

    def score(
        self,
        data: Data,
        *,
        nodes: Names | None = None,
        profile: bool = False,
        draws: int | None = None,
        seed: int | None = None,
        history: bool = False,
        woe: tuple[str, str | float] | str | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Each person's posteriors, in the columns of `pnet score`.

        Where there is a row for each of `data`'s, they keep its index. `woe` is (skill, state).
        """
        data = self._name_columns(data)
        hypothesis = "{}={}".format(*woe) if isinstance(woe, tuple) else woe
        options = dict(nodes=nodes, profile=profile, draws=draws, seed=_seed(seed), **reading)
        request = c_json(dict(options, history=history, woe=hypothesis))
        result = Run(threads).call_long(
            lib.pnet_score, lib.pnet_frame_free, progress, self._handle, Responses(data), request
        )
        frame = data if isinstance(data, pd.DataFrame) else None
        scores = to_pandas(result, frame)
        if frame is not None and not history and reading.get("long") is None:
            scores.index = frame.index
        return scores

    def simulate(
        self,
        people: int,
        *,
        seed: int | None = None,
        skills: bool = False,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """People and their responses. The same seed, by default 1, gives the same people."""
        options = c_json({"people": people, "seed": _seed(seed), "skills": skills})
        return to_pandas(
            Run(threads).call_long(
                lib.pnet_simulate, lib.pnet_frame_free, progress, self._handle, options
            )
        )

    def fit(
        self,
        data: Data,
        *,
        se: bool = False,
        prior_weight: float | None = None,
        only: Literal["skills", "items"] | None = None,
        starts: int | None = None,
        seed: int | None = None,
        max_iterations: int | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Unpack[Reading],
    ) -> "Fit":
        """Calibrates the parameters to responses. This model stays as it is."""
        options = dict(se=se, prior_weight=prior_weight, only=only, starts=starts, **reading)
        request = c_json(
            dict(options, seed=_seed(seed), max_iterations=max_iterations, tolerance=tolerance)
        )
        responses = Responses(self._name_columns(data))
        return Fit(
            Run(threads).call_long(
                lib.pnet_fit, lib.pnet_calibration_free, progress, self._handle, responses, request
            )
        )

    def assess(
        self,
        data: Data | None = None,
        *,
        label: str | None = None,
        people: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Unpack[Reading],
    ) -> "Assessment":
        """Reliability, item fit and DIF. Without `data` it judges the design by simulation."""
        request = c_json(dict(label=label, people=people, seed=_seed(seed), **reading))
        responses = None if data is None else Responses(self._name_columns(data))
        free = lib.pnet_assessment_free
        return Assessment(
            Run(threads).call_long(
                lib.pnet_assess, free, progress, self._handle, responses, request
            )
        )

    def _server(self, options: bytes) -> Handle:
        if getattr(self._local, "options", None) != options:
            server = Run(1).call(lib.pnet_server_new, lib.pnet_server_free, self._handle, options)
            self._local.server, self._local.options = server, options
        return self._local.server  # type: ignore[no-any-return]

    def query(
        self,
        responses: "Mapping[str, Any] | pd.Series[Any] | None" = None,
        *,
        nodes: Names | None = None,
        next: Mapping[str, object] | None = None,
        lowest: int | None = None,
        missing: Codes | None = None,
    ) -> dict[str, Any]:
        """One learner's posteriors, and with `next` their best tasks: see `pnet query`."""
        pairs = () if responses is None else responses.items()
        request: dict[str, object] = {"responses": {k: v for k, v in pairs if not pd.isna(v)}}
        if nodes is not None:
            request["nodes"] = [nodes] if isinstance(nodes, str) else nodes
        if next is not None:
            request["next"] = next
        server = self._server(c_json({"lowest": lowest, "missing": missing}))
        answer: dict[str, Any] = json.loads(lib.pnet_query(server, c_json(request)))
        if "error" in answer:
            raise UsageError(answer["error"])
        del answer["id"]
        return answer


def _seed(seed: int | None) -> str | None:
    return None if seed is None else str(seed)  # JSON's numbers stop short of 2^64


class Fit:
    """What `Model.fit` found. Printing it gives the summary of `pnet fit`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.details: dict[str, Any] = json.loads(take_text(lib.pnet_calibration_json(handle)))
        self.converged: bool = self.details["converged"]
        self.loglik: float = self.details["loglik"]
        self.aic: float = self.details["aic"]
        self.bic: float = self.details["bic"]

    def __repr__(self) -> str:
        return take_text(lib.pnet_calibration_summary(self._handle)).rstrip()

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Each estimate `before` and `after`, and its `se`, by name."""
        numbers = ["before", "after", "se"]
        columns = ["name", "node", "shared", "parameter", "step", "parent", "group", *numbers]
        frame = pd.DataFrame(self.details["parameters"], columns=columns)
        return frame.astype(dict.fromkeys(numbers, float)).set_index("name")

    @cached_property
    def covariance(self) -> pd.DataFrame:
        """Of the estimates, for a fit with `se=True`."""
        result = Run().call(lib.pnet_calibration_covariance, lib.pnet_frame_free, self._handle)
        frame = to_pandas(result)
        frame.index = frame.columns
        return frame

    @cached_property
    def model(self) -> Model:
        """The fitted model, in full precision."""
        return Model(Run().call(lib.pnet_calibration_model, lib.pnet_model_free, self._handle))

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes a calibration sheet (.csv), or the fitted model as one file (.pnet)."""
        self._save(c_text(os.fsencode(path)), force)

    def write(self, *, force: bool = False) -> None:
        """Changes the model's own files, as `pnet fit --write` does."""
        self._save(None, force)

    def _save(self, path: bytes | None, force: bool) -> None:
        run = Run()
        lib.pnet_calibration_save(run, self._handle, path, c_json({"force": force}))
        run.report()


class Assessment:
    """What `Model.assess` found. Printing it gives the summary, and a notebook shows the page."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.details: dict[str, Any] = json.loads(take_text(lib.pnet_assessment_json(handle)))
        self.findings = self._frame("findings", "kind", "node", "message", "hint")
        self.skills = self._frame("skills", "name").set_index("name")
        self.items = self._frame("items", "name").set_index("name")
        self.dif = self._frame("dif", "item", "group", "size", "flagged")
        self.pairs = self._frame("pairs", "a", "b", "residual", "flagged")

    def _frame(self, key: str, *least: str) -> pd.DataFrame:
        """Without rows, it still has the columns `least`."""
        rows = self.details[key]
        return pd.DataFrame(rows, columns=None if rows else list(least))

    def __repr__(self) -> str:
        return take_text(lib.pnet_assessment_summary(self._handle)).rstrip()

    def page(self, *, color: str | None = None) -> str:
        """The HTML page of `pnet assess -o`."""
        options = c_json({"color": color})
        return text_of(Run().call(lib.pnet_assessment_page, lib.pnet_free, self._handle, options))

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40em; border: none"
        return f'<iframe style="{style}" srcdoc="{html.escape(self.page())}"></iframe>'
