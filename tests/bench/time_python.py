"""Times the Python package beside the command: time_python.py MODEL [RESPONSES.csv]."""

import importlib
import pickle
import sys
import time
import timeit
import warnings
from pathlib import Path
from typing import Any, Callable

from harness import PNET, Job, ratio, remove, report, run_once

pd: Any = importlib.import_module("pandas")  # only the package's own Python has these
pnet: Any = importlib.import_module("pnet")
RUNS = 5


def beside_command(what: str, call: Callable[[], object], job: Job, runs: int = RUNS) -> None:
    ours, theirs = [], []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        ours.append(time.perf_counter() - start)
        theirs.append(run_once(job))
    ratio(f"{what} / the command", sorted(ours)[runs // 2], sorted(theirs)[runs // 2], "<= 1.2")


def large_calls(path: Path, responses: Path) -> None:
    model, out = pnet.load(path), responses.with_suffix(".scores")
    score = Job([PNET, "score", path, responses, "-o", out], lambda: remove(out))
    texts = pd.read_csv(responses, keep_default_na=False)
    items = {model.nodes[name].column: model.nodes[name].states for name in model.items}
    categories = texts.astype({name: pd.CategoricalDtype(items[name][::-1]) for name in items})
    numbers = categories.assign(**{name: categories[name].cat.codes.astype(int) for name in items})
    frames = {"categories": categories, "numbers": numbers, "strings": texts}
    frames["objects"] = texts.astype(dict.fromkeys(items, object))
    for kind, frame in frames.items():
        beside_command(f"score {path.stem} from {kind}", lambda: model.score(frame), score)
    fit = Job([PNET, "fit", path, responses])
    beside_command(f"fit {path.stem} from categories", lambda: model.fit(categories), fit, runs=1)


def small_calls(path: Path) -> None:
    model = pnet.load(path)
    item, one, pickled = model.items[0], model.simulate(1), pickle.dumps(model)
    calls: dict[str, Callable[[], object]] = {
        "load": lambda: pnet.load(path),
        "unpickle": lambda: pickle.loads(pickled),
        "table": lambda: model.table(item),
        "parameters": model.parameters,
        "plot": lambda: model.plot(item),
        "query": lambda: model.query({item: 1}),
        "query with next": lambda: model.query({item: 1}, next={"count": 3}),
        "score one person": lambda: model.score(one),
    }
    for what, call in calls.items():
        best = min(timeit.repeat(call, number=20, repeat=RUNS)) / 20
        report(f"{what}, {path.stem}", best * 1000, "ms")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if len(sys.argv) == 2:
        small_calls(Path(sys.argv[1]))
    else:
        large_calls(Path(sys.argv[1]), Path(sys.argv[2]))
