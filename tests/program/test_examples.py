"""The examples' tables, against the formulas of the models that they claim to be."""

import itertools
from math import exp, prod

from support import EXAMPLES, ProgramTest


def logistic(z):
    return 1 / (1 + exp(-1.7 * z))


def partial_credit(theta, betas):
    """The probabilities, highest first as the betas are."""
    sums = itertools.accumulate((1.7 * (theta - beta) for beta in reversed(betas)), initial=0)
    weights = [exp(z) for z in sums][::-1]
    return [weight / sum(weights) for weight in weights]


class Examples(ProgramTest):
    def assertFollows(self, frame, formula):
        """`formula` takes a row's states, and gives its first probabilities."""
        parents = sum(not cell[0].isdigit() for cell in frame[1])
        self.assertGreater(len(frame), 2)
        for row in frame[1:]:
            for got, wanted in zip(row[parents:], formula(*row[:parents])):
                self.assertAlmostEqual(float(got), wanted, delta=1e-12, msg=row)

    def test_noisy_gates(self):
        frames = self.build(EXAMPLES / "noisy.pnet")
        for item, formula in {
            "Both": lambda x: 0.9 * prod(r ** (1 - a) for r, a in zip((0.2, 0.4), x)),
            "Either": lambda x: 1 - 0.9 * prod((1 - p) ** a for p, a in zip((0.8, 0.6), x)),
            "Penalised": lambda x: 0.95 * prod(r ** (1 - a) for r, a in zip((0.3, 0.5), x)),
            "Sum": lambda x: 0.95 ** x[0] * 0.3 ** (1 - x[0]),
            "Difference": lambda x: prod(
                (1 - s) ** a * g ** (1 - a) for s, g, a in zip((0.05, 0.15), (0.3, 0.2), x)
            ),
        }.items():
            self.assertFollows(frames[item], lambda *row: [formula([s == "Master" for s in row])])

    def test_bank(self):
        frames = self.build(EXAMPLES / "bank.pnet")
        for form in "Pre", "Post":
            self.assertFollows(
                frames[f"{form}.F3"], lambda t: [0.2 + 0.8 * logistic(1.4 * (float(t[1:]) - 0.8))]
            )
            self.assertFollows(
                frames[f"{form}.E4"], lambda t: [logistic(0.7 * (float(t[1:]) + 0.5))]
            )

    def test_essays_and_rating_scale(self):
        severity = {"North": 0, "South": 0.3, "West": -0.3}
        self.assertFollows(
            self.build(EXAMPLES / "essays.pnet")["Second.Language"],
            lambda t, rater: partial_credit(float(t[1:]) - severity[rater], [0.8, -0.8]),
        )
        self.assertFollows(
            self.build(EXAMPLES / "rating-scale.pnet")["Read"],
            lambda t: partial_credit(float(t[1:]) - 0.4, [1, 0, -1]),
        )

    def test_tracing_follows_corbett_and_anderson(self):
        known, answers = 0.3, [0, 1, 1, 0, 1]
        for turn, right in enumerate(answers):
            known += 0.15 * (1 - known) if turn else 0
            master, other = (0.9, 0.2) if right else (0.1, 0.8)
            known = known * master / (known * master + (1 - known) * other)
        header = [f"{task}.Answer" for task in ("First", "Second", "Third", "Fourth", "Fifth")]
        self.write("r.csv", ",".join(header) + "\n" + ",".join(map(str, answers)) + "\n")
        run = self.pnet("score", EXAMPLES / "tracing.pnet", "r.csv", "--nodes", "Fifth.Knows")
        scores = dict(zip(*(line.split(",") for line in run.stdout.splitlines())))
        self.assertAlmostEqual(float(scores["Fifth.Knows.Known"]), known, delta=1e-5)
