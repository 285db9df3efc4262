"""Each output format against csv: time per byte, memory, and growth with the size of the model."""

from pathlib import Path

from harness import build_job, megabytes, ratio, remove, report, seconds, size_of, workload

FORMATS = ["csv", "json", "dne", "spokes", "bif", "xmlbif", "net", "xdsl"]


def time_per_byte(model: Path, out: Path, form: str, goal: str) -> None:
    jobs = [build_job(model, out / name, "--format", name) for name in (form, "csv")]
    time, csv_time = seconds(*jobs)
    size, csv_size = size_of(out / form), size_of(out / "csv")
    detail = f"{time * 1000:.0f} ms, {size / 1e6:.0f} MB; peak {megabytes(jobs[0]):.0f} MB"
    what = f"{model.stem}: {form}, time per byte against csv"
    report(what, time / size / (csv_time / csv_size), "x", goal, detail)
    remove(out)


def run(folder: Path) -> None:
    out = folder / "out"
    for kind, goal in ("wide", "<= 2"), ("bank", ""):
        for form in FORMATS:
            time_per_byte(workload(folder, kind), out, form, goal)
    models = [workload(folder, "bank", size) for size in (100_000, 10_000)]
    for form in FORMATS:
        large, small = seconds(*(build_job(m, out, "--format", form) for m in models), runs=3)
        ratio(f"bank: {form}, 100,000 items against 10,000", large, small, "<= 12")
