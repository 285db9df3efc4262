"""Every command on models of unusual shapes, at one size and at ten times that size."""

import random
from pathlib import Path
from typing import Callable

from harness import PNET, Job, build_job, remove, run_once, seconds

SKILLS = "skill A\nskill B(A) { r2 = 0.5 }\n"
FORMATS = ["csv", "json", "dne", "spokes", "bif", "xmlbif", "net", "xdsl"]
PEOPLE = 200


def states(count: int) -> str:
    return "[" + ", ".join(f"S{s}" for s in range(count)) + "]"


def many_states(folder: Path, size: int) -> str:
    """Items of 100 states on a skill of 100 states."""
    item = "item I{}(A) {{ states = Many; link = gradedResponse; alpha = {:.2f} }}\n"
    items = "".join(item.format(i, 0.5 + i % 100 / 100) for i in range(2 * size))
    return f"let Many = {states(100)}\nskill A {{ states = Many }}\n{items}"


def many_tasks(folder: Path, size: int) -> str:
    nodes = "  skill Context { states = [Yes, No] }\n  item X(A, Context)\n  item Y(B, Context)\n"
    return SKILLS + "".join(f"task T{i} {{\n{nodes}}}\n" for i in range(50 * size))


def many_rubrics(folder: Path, size: int) -> str:
    rubric = (
        "rubric R{0}(P, Q) {{\n  level Full(Q, P) {{ rule = Conjunctive; beta = {1:.3f} }}\n"
        "  level Partial(P) {{ beta = -0.5 }}\n  level None\n}}\nitem I{0} = R{0}(A, B)\n"
    )
    return SKILLS + "".join(rubric.format(i, i % 997 / 997) for i in range(100 * size))


def long_table(folder: Path, size: int) -> str:
    """One written table with a line for each row."""
    counts, rng = [size, 20, 25], random.Random(1)
    lines = [
        f"    (S{a}, S{b}, S{c}) -> [{p:.3f}, {1 - p:.3f}]\n"
        for a in range(counts[0])
        for b in range(counts[1])
        for c in range(counts[2])
        for p in [rng.randrange(1, 999) / 1000]
    ]
    skills = "".join(f"skill P{k} {{ states = {states(n)} }}\n" for k, n in enumerate(counts))
    return (
        skills
        + f"item I0(P0, P1, P2) {{\n  allow = monotonic\n  table {{\n{''.join(lines)}  }}\n}}\n"
    )


def deep_imports(folder: Path, size: int) -> str:
    """A chain of files, each with 50 items."""
    count = 2 * size - 1
    for f in range(count):
        items = "".join(f"item I{50 * f + i}(B) {{ beta = {i / 50} }}\n" for i in range(50))
        (folder / f"{f}.pnet").write_text(f'import "{f + 1}.pnet"\n' * (f + 1 < count) + items)
    return SKILLS + 'import "0.pnet"\n'


def long_chain(folder: Path, size: int) -> str:
    link = "skill S{0}(S{1}) {{ r2 = 0.5 }}\nitem I{1}(S{0})\n"
    return "skill S0\n" + "".join(link.format(i + 1, i) for i in range(20 * size))


def jobs_for(shape: Callable[[Path, int], str], folder: Path, size: int) -> dict[str, Job]:
    folder.mkdir()
    model, other, out = folder / "m.pnet", folder / "other.pnet", folder / "out"
    people, node = folder / "people.csv", "T0.X" if shape is many_tasks else "I0"
    model.write_text(shape(folder, size))
    other.write_text(model.read_text().replace("skill ", "skill Extra\nskill ", 1))
    run_once(Job([PNET, "fmt", model]))
    run_once(Job([PNET, "simulate", model, "-n", PEOPLE, "-o", people]))
    run_once(build_job(model, folder / "net", "--format", "dne"))

    def writing(*words: str | Path | int) -> Job:
        return Job([PNET, *words], lambda: remove(Path(str(words[-1]))))

    slices = {"long_table": ["P0=S0", "P1=S0"], "many_states": ["A=S0,S1,S2"]}
    where = [f"--where={choice}" for choice in slices.get(shape.__name__, [])]
    return {
        "check": Job([PNET, "check", model]),
        **{f"build {name}": build_job(model, out, "--format", name) for name in FORMATS},
        "show": Job([PNET, "show", model, node]),
        "fmt": Job([PNET, "fmt", "--check", model]),
        "diff": Job([PNET, "diff", model, other]),
        "import": writing("import", folder / "net" / "m.dne", "-o", folder / "back.pnet"),
        "plot": writing("plot", model, node, *where, "-o", folder / "plot.svg"),
        "report": writing("report", model, "-o", folder / "report.html"),
        "simulate": writing("simulate", model, "-n", PEOPLE, "-o", folder / "drawn.csv"),
        "score": writing("score", model, people, "-o", folder / "scores.csv"),
        "fit, 2 rounds": Job([PNET, "fit", model, people, "--max-iterations", 2]),
    }


def cell(small: Job, large: Job) -> str:
    try:
        times = seconds(small, large, runs=3 if "fit" in small.command else 11)
    except RuntimeError:
        return "refused"
    return f"{times[1] * 1000:.0f} ms {times[1] / times[0]:4.1f}x"


def run(folder: Path) -> None:
    shapes = [many_states, many_tasks, many_rubrics, long_table, deep_imports, long_chain]
    pairs = [[jobs_for(s, folder / f"{s.__name__}{n}", n) for n in (10, 100)] for s in shapes]
    print("The time on the larger model, and as a multiple of the time on one a tenth its size")
    print(" " * 14 + "".join(f"{shape.__name__:>17}" for shape in shapes))
    for name in pairs[0][0]:
        cells = (cell(small[name], large[name]) for small, large in pairs)
        print(f"{name:<14}" + "".join(f"{text:>17}" for text in cells), flush=True)
