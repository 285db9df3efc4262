"""Each output format against csv: time per byte, memory, and growth with the size of the model."""

from pathlib import Path

from harness import build_job, megabytes, ratio, report, seconds, size_of, workload

# Those that hold tables.
FORMATS = ["csv", "json", "dne", "spokes", "bif", "xmlbif", "net", "xdsl"]


def time_per_byte(model: Path, out: Path, goal: str) -> None:
    jobs = [build_job(model, out, "--format", form) for form in FORMATS]
    times = seconds(*jobs, runs=5)
    costs = []
    for form, job, time in zip(FORMATS, jobs, times):
        peak, size = megabytes(job), size_of(out)
        costs.append(time / size)
        detail = f"{time * 1000:.0f} ms for {size / 1e6:.0f} MB; peak memory {peak:.0f} MB"
        what = f"{model.stem}: {form}, time per byte against csv"
        report(what, costs[-1] / costs[0], "x", "" if form == "csv" else goal, detail)


def run(folder: Path) -> None:
    out = folder / "out"
    time_per_byte(workload(folder, "wide"), out, "<= 2")
    time_per_byte(workload(folder, "bank"), out, "")
    models = [workload(folder, "bank", size) for size in (100_000, 10_000)]
    for form in [*FORMATS, "params"]:
        large, small = seconds(*(build_job(m, out, "--format", form) for m in models), runs=3)
        ratio(f"bank: {form}, 100,000 items against 10,000", large, small, "<= 12")
