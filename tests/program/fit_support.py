"""What the tests of pnet fit share."""

import json

from support import ProgramTest


class FitTest(ProgramTest):
    def fit(self, model, responses, *options, status=0):
        """Returns the JSON, having checked that the objective never falls."""
        result = json.loads(
            self.pnet("fit", model, responses, "--json", *options, status=status).stdout
        )
        self.assertEqual(result["objective"], sorted(result["objective"]))
        self.assertEqual(len(result["objective"]), result["iterations"])
        self.assertEqual(result["converged"], status == 0)
        return result

    def fit_text(self, model, responses, *options, **more):
        return self.fit(
            self.write("m.pnet", model), self.write("r.csv", responses), *options, **more
        )

    def fit_drawn(self, truth, people, *options, start=None, seed=1):
        """Fits `start`, or else the truth itself, to people who are drawn from the truth."""
        self.write("true.pnet", truth)
        self.pnet("simulate", "true.pnet", "-n", people, "--seed", seed, "-o", "r.csv")
        return self.fit(self.write("m.pnet", start or truth), "r.csv", *options)


def name_of(entry):
    words = (entry["node"] or entry["shared"], entry["parameter"], entry["node"] and entry["group"])
    return " ".join(filter(None, words))


def estimates(result):
    return {name_of(entry): entry for entry in result["parameters"]}


def held(result):
    return [name_of(entry) for entry in result["held"]]


def warned(result, code):
    return [entry["node"] for entry in result["warnings"] if entry["code"] == code]
