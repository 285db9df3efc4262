"""pnet check on models that come from sheets, beside the same models written out."""

import random
from pathlib import Path

from harness import PNET, megabytes, ratio, report, seconds

ITEMS = 20000
NAMES = [f"Skill{k}" for k in range(12)]
SKILLS = "".join(f"skill {name}\n" for name in NAMES)
RUBRICS = "rubric Choice { options = A, B, C, D; guess = 0.2 }\nrubric Short { codes = [1, 0] }\n"

# The loop, the sheet's lines, and the same nodes written out.
Forms = tuple[str, list[str], list[str]]


def bank(rng: random.Random) -> Forms:
    rows, lines = ["ID,Type,Skills,Key,a,b,Stem"], [RUBRICS]
    for i in range(ITEMS):
        kind, key = rng.choice([("Choice", rng.choice("ABCD")), ("Short", "")])
        skills = rng.sample(NAMES, rng.randint(1, 2))
        a, b, stem = f"{rng.uniform(0.5, 2):.3f}", f"{rng.gauss(0, 1):.3f}", f"Question number {i}"
        rows.append(f"Q{i},{kind},{';'.join(skills)},{key},{a},{b},{stem}")
        fields = f"key = {key}; " * bool(key) + f"alpha = {a}; beta = {b}"
        lines.append(f'item Q{i} = {kind}({", ".join(skills)}) "{stem}" {{ {fields} }}')
    block = "{ key = row.Key; alpha = row.a; beta = row.b }"
    body = f"item row.ID = row.Type(row.Skills) row.Stem {block}"
    return f'{RUBRICS}for row in "s.csv" {{ {body} }}', rows, lines


def q_matrix(rng: random.Random) -> Forms:
    rows, lines = [",".join(["ID", *NAMES])], []
    for i in range(ITEMS):
        skills = rng.sample(NAMES, rng.randint(1, 3))
        rows.append(",".join([f"Q{i}", *(str(int(name in skills)) for name in NAMES)]))
        lines.append(f"item Q{i}({', '.join(name for name in NAMES if name in skills)})")
    return 'for row in "s.csv" { item row.ID(marked(row)) }', rows, lines


def tasks(rng: random.Random) -> Forms:
    def nodes(skill: str, beta: str) -> str:
        return "".join(f"  item X{k}({skill}) {{ beta = {beta} }}\n" for k in range(4))

    rows, lines = ["Name,Skill,b"], []
    for i in range(ITEMS // 4):
        skill, b = rng.choice(NAMES), f"{rng.gauss(0, 1):.3f}"
        rows.append(f"T{i},{skill},{b}")
        lines.append(f"task T{i} {{\n{nodes(skill, b)}}}")
    loop = 'for row in "s.csv" { task row.Name = Level(row.Skill, row.b) }'
    return f"template Level(Skill, B) {{\n{nodes('Skill', 'B')}}}\n{loop}", rows, lines


def run(folder: Path) -> None:
    for shape in bank, q_matrix, tasks:
        name, own = shape.__name__, folder / shape.__name__
        own.mkdir()
        loop, rows, lines = shape(random.Random(1))
        (own / "s.csv").write_text("\n".join(rows) + "\n")
        (own / "sheet.pnet").write_text(f"{SKILLS}{loop}\n")
        (own / "written.pnet").write_text(SKILLS + "\n".join(lines) + "\n")
        models = own / "sheet.pnet", own / "written.pnet"
        first, second = seconds([PNET, "check", models[0]], [PNET, "check", models[1]], runs=21)
        ratio(f"{name}: check from a sheet / written out", first, second, "<= 1.1")
        report(f"{name}: memory from a sheet", megabytes([PNET, "check", models[0]]), "MB")
