"""The package gives what the commands do, for frames as people have them."""

import gc
import io
import json
import os
import pickle
import re
import shutil
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

import pnet
from support import EXAMPLES, ROOT, ProgramTest

FIRST = EXAMPLES / "first.pnet"
MODELS = sorted(EXAMPLES.glob("*.pnet"))


def as_csv(frame):
    """What is left of a frame's types in a file."""
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)))


class PackageTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", pnet.PnetWarning)
        self.model = pnet.load(FIRST)

    def save(self, frame):
        return self.write("r.csv", frame.to_csv(index=False))

    def assertPrints(self, frame, *command, rtol=1e-12):
        printed = pd.read_csv(io.StringIO(self.pnet(*command).stdout))
        assert_frame_equal(as_csv(frame), printed, check_dtype=False, rtol=rtol, atol=1e-14)


class LikeTheCommands(PackageTest):
    def test_tables_and_parameters(self):
        for path in MODELS:
            model = pnet.load(path)
            self.pnet("build", path, "-o", path.stem, "--format", "csv,params")
            for name, node in model.nodes.items():
                table = model.table(name)
                self.assertEqual(list(table), node.parents + node.states)
                built = pd.read_csv(self.folder / path.stem / f"{name}.csv")
                got = as_csv(table).set_axis(built.columns, axis=1)
                assert_frame_equal(got, built, check_dtype=False, rtol=1e-12)
            built = pd.read_csv(self.folder / path.stem / f"{model.name}.params.csv")
            assert_frame_equal(as_csv(model.parameters()), built, check_dtype=False, rtol=1e-12)

    def test_a_model_counts_its_nodes(self):
        model = pnet.loads("model M\nskill S\nitem A(S)\nitem B(S)")
        self.assertEqual(repr(model), "<pnet.Model M: 1 skill, 2 items>")

    def test_simulate_and_score(self):
        for path in MODELS:
            with self.subTest(path.name):
                model = pnet.load(path)
                people = model.simulate(700, seed=2**63 + 5, skills=True)
                options = "-n", 700, "--seed", 2**63 + 5, "--skills"
                self.assertPrints(people, "simulate", path, *options, rtol=1e-5)
                nodes = model.skills[:3]
                scores = model.score(people, nodes=nodes, profile=True, draws=2, seed=4)
                options = "--profile", "--draws", 2, "--seed", 4, "--digits", 17
                options += "--nodes", ",".join(nodes)
                printed = self.pnet("score", path, self.save(people), *options).stdout
                printed = pd.read_csv(io.StringIO(printed)).drop(columns="profile")
                got = as_csv(scores).drop(columns="profile")
                assert_frame_equal(got, printed, check_dtype=False, rtol=1e-12, atol=1e-14)

    def test_long_frames_and_histories(self):
        wide = self.model.simulate(900).assign(school="North")
        long = wide.melt(["id", "school"]).sample(frac=0.8, random_state=1)
        command = "score", FIRST, self.save(long), "--long", "id,variable,value", "--digits", 17
        columns = ["id", "variable", "value"]
        for data in long, self.folder / "r.csv":
            scores = self.model.score(data, long=columns, profile=True)
            self.assertPrints(scores, *command, "--profile")
            scores = self.model.score(data, long=columns, history=True, woe=("Algebra", "High"))
            self.assertPrints(scores, *command, "--history", "--woe", "Algebra=High")
        with self.assertRaisesRegex(pnet.Error, 'long = "id,variable,value"'):
            self.model.score(long[columns])

    def test_a_long_frame_with_missing_ids(self):
        long = self.model.simulate(3).melt("id")
        ids = long["id"].where(long["id"] != 2)
        for column in ids, ids.astype(str), ids.astype("Int64").astype(str):
            with self.assertRaisesRegex(pnet.Error, "names no person"):
                self.model.score(long.assign(id=column), long=["id", "variable", "value"])

    def test_fit(self):
        for path in MODELS:
            with self.subTest(path.name):
                model = pnet.load(path)
                people = model.simulate(400).drop(columns="id")
                fit = model.fit(people, se=True)
                printed = self.pnet("fit", path, self.save(people), "--se", "--json").stdout
                self.assertEqual(fit.details, json.loads(printed))
                self.assertTrue(fit.parameters.index.is_unique)
                np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), fit.parameters.se)
                self.assertAlmostEqual(fit.model.score(people).loglik.sum(), fit.loglik, 7)
                self.assertEqual(fit.model.name, model.name)
        self.assertEqual(f"{fit}\n", self.pnet("fit", path, "r.csv", "--se").stdout)

    def test_covariances_of_a_multinomial(self):
        model = pnet.loads("item Q { states = [A, B, C]; table { () -> [0.4, 0.3, 0.3] } }")
        counts = pd.DataFrame({"Q": ["A", "B", "C"], "n": [500, 300, 200]})
        fit, p = model.fit(counts, weight="n", se=True, prior_weight=0), np.array([0.5, 0.3, 0.2])
        np.testing.assert_allclose(fit.covariance, (np.diag(p) - np.outer(p, p)) / 1000, 1e-4)
        with self.assertRaisesRegex(pnet.UsageError, "only for a fit with 'se'"):
            model.fit(counts).covariance

    def test_assess(self):
        people = self.model.simulate(500)
        result = self.model.assess(people)
        printed = self.pnet("assess", FIRST, self.save(people), "--json", "-o", "p.html").stdout
        self.assertEqual(result.details, json.loads(printed))
        self.assertEqual(result.page(), self.read("p.html"))
        self.assertEqual(list(result.items.index), ["Equation", "Proof"])
        self.assertNotIn("<script", result._repr_html_())
        design = self.model.assess(people=300, seed=2)
        self.assertEqual(f"{design}\n", self.pnet("assess", FIRST, "-n", 300, "--seed", 2).stdout)

    def test_query_and_charts(self):
        request = {"responses": {"Equation": 1}, "next": {"target": "Geometry"}}
        printed = json.loads(self.pnet("query", FIRST, input=json.dumps(request)).stdout)
        row = pd.Series({"Equation": np.int64(1), "Proof": pd.NA})
        self.assertEqual({"id": None, **self.model.query(row, next=request["next"])}, printed)
        with self.assertRaisesRegex(pnet.UsageError, "Equatoin"):
            self.model.query({"Equatoin": 1})
        chart = self.model.plot("Proof", where={"Algebra": ["High", "Low"]}, color="teal")
        options = "--where", "Algebra=High,Low", "--color", "teal"
        self.assertEqual(chart._repr_svg_(), self.pnet("plot", FIRST, "Proof", *options).stdout)
        self.assertEqual(self.model.plot().svg, self.pnet("plot", FIRST).stdout)


class Frames(PackageTest):
    def test_every_type_of_column(self):
        names = pd.Series(["Correct", "Incorrect", None, "Correct"])
        numbers = pd.Series([1, 0, np.nan, 1])
        wanted = self.model.score(pd.DataFrame({"Equation": names}))
        self.assertEqual(list(wanted.answered), [1, 1, 0, 1])
        columns = [names.astype(kind) for kind in (object, "category", "string", "string[pyarrow]")]
        kinds = float, "float32", "Int8", "Float64", "boolean", "category", "int64[pyarrow]", object
        columns += [numbers.astype(kind) for kind in kinds]
        columns += [pd.Series([True, "0", pd.NA, b" correct"]), pd.Series(["1", "0", "NA", "1.0"])]
        for column in columns:
            assert_frame_equal(self.model.score(pd.DataFrame({"Equation": column})), wanted)
        for kind in bool, "uint8", "int32", "int64", "uint64", ">i4":
            frame = pd.DataFrame({"Equation": np.array([1, 0], kind)})
            assert_frame_equal(self.model.score(frame), wanted[:2])

    def test_arrays(self):
        array = np.array([[1, 2], [0, np.nan]])
        frame = pd.DataFrame({"Equation": ["Correct", "Incorrect"], "Proof": ["Full", None]})
        assert_frame_equal(self.model.score(array), self.model.score(frame))
        with self.assertRaisesRegex(pnet.UsageError, "each of the 2 items"):
            self.model.score(array[:, :1])

    def test_each_row_keeps_its_index_and_carried_values(self):
        carried = {"id": ["=007", " é ", None], "at": pd.to_datetime(["2020-01-02", None, None])}
        frame = pd.DataFrame({**carried, "Equation": [1, 0, None]}).set_axis(["c", "c", "a"])
        scores = self.model.score(frame)
        assert_frame_equal(scores[["id", "at"]], frame[["id", "at"]])
        self.assertEqual(list(self.model.score(frame[:0])), list(scores))
        from_file = self.model.score(self.write("r.csv", 'id,Equation\n"=0,07",1\n'))
        self.assertEqual(list(from_file.id), ["=0,07"])

    def test_a_column_outlives_its_frame(self):
        eap = self.model.score(self.model.simulate(300000))["Algebra.eap"].to_numpy()
        wanted = eap.copy()
        gc.collect()
        self.model.simulate(300000)
        np.testing.assert_array_equal(eap, wanted)

    def test_errors_are_those_of_a_file(self):
        frame = pd.DataFrame({"Equation": ["Correct", "Corect"]})
        with self.assertRaises(pnet.Error) as caught:
            self.model.score(frame)
        error = pickle.loads(pickle.dumps(caught.exception)).diagnostics[-1]
        self.assertEqual((error.file, error.line, error.code), ("data", 2, "response"))
        self.assertIn(error.message, self.pnet("score", FIRST, self.save(frame), status=1).stderr)
        for cell, words in ("a\0b", "NUL"), ("\ud800", "not UTF-8"):
            with self.assertRaisesRegex(pnet.Error, words):
                self.model.score(pd.DataFrame({"Equation": pd.Series([cell], dtype=object)}))
        with self.assertRaisesRegex(ValueError, "did you mean 'lowest'"):
            self.model.score(frame, lowst=1)
        with self.assertRaisesRegex(OSError, "absent.pnet"):
            pnet.load("absent.pnet")

    def test_impossible_responses_cost_only_their_row(self):
        model = pnet.loads("skill A\nitem Q { table { () -> [1, 0] } }\nitem R(A)")
        with self.assertWarnsRegex(pnet.PnetWarning, "'Bo' are impossible") as caught:
            scores = model.score(pd.DataFrame({"id": ["Al", "Bo"], "Q": [1, 0], "R": [1, 1]}))
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(scores[["A.eap", "A.mode", "loglik"]].isna().sum(axis=1).tolist(), [0, 3])


class Saving(PackageTest):
    def copy_bank(self):
        for name in "bank.pnet", "bank.csv":
            self.write(f"m/{name}", (EXAMPLES / name).read_bytes())
        return self.write("m/main.pnet", 'import "bank.pnet"\nimport "./bank.pnet"\n')

    def test_a_pickle_needs_no_file(self):
        model = pnet.load(self.copy_bank())
        people = model.simulate(300)
        fitted = model.fit(people, se=True).model
        pickles = pickle.dumps([model, fitted])
        shutil.rmtree(self.folder / "m")
        for old, new in zip([model, fitted], pickle.loads(pickles)):
            assert_frame_equal(new.parameters(), old.parameters(), check_exact=True)
            assert_frame_equal(new.score(people), old.score(people), check_exact=True)
            again = new.fit(people)
            self.assertAlmostEqual(again.model.score(people).loglik.sum(), again.loglik, 7)
        self.assertGreater(fitted.parameters().se.count(), 0)

    def test_save_and_write(self):
        path = self.copy_bank()
        model = pnet.load(path)
        people = model.simulate(300)
        fit = model.fit(self.save(people))
        for name in "out.pnet", "out.csv":
            fit.save(self.folder / name)
            self.pnet("fit", path, "r.csv", "-o", f"their-{name}")
            self.assertEqual(self.read(name), self.read(f"their-{name}"))
        for name, words in ("out.pnet", "'force'"), ("r.csv", "input"), ("m/bank.csv", "input"):
            with self.assertRaisesRegex(pnet.UsageError, words):
                fit.save(self.folder / name)
        fit.write()
        self.assertAlmostEqual(pnet.load(path).score(people).loglik.sum(), fit.loglik, 3)

    def test_write_spares_an_edit_and_a_rough_fit(self):
        path = self.write("m.pnet", FIRST.read_bytes())
        model = pnet.load(path)
        people = model.simulate(300)
        with self.assertWarnsRegex(pnet.PnetWarning, "did not converge"):
            rough = model.fit(people, max_iterations=1)
        with self.assertRaisesRegex(pnet.UsageError, "nothing was saved"):
            rough.write()
        self.write("m.pnet", "skill Edited\n")
        with self.assertRaises(pnet.FileError):
            model.fit(people).write()
        self.assertEqual(self.read("m.pnet"), "skill Edited\n")


class LongWork(PackageTest):
    def fit_endlessly(self, **options):
        model = pnet.load(EXAMPLES / "aced.pnet")
        model.fit(model.simulate(20000), starts=10000, **options)

    def test_ctrl_c_while_other_threads_run(self):
        def interrupt():
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        self.assertRaises(KeyboardInterrupt, self.fit_endlessly)

    def test_an_exception_in_progress_cancels(self):
        self.assertRaises(ZeroDivisionError, self.fit_endlessly, progress=lambda done: done / 0)

    def test_threads_share_a_model(self):
        people = self.model.simulate(2000)

        def work(_):
            return self.model.score(people).loglik.sum(), self.model.query({"Proof": 2})

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(16))), [work(0)] * 16)


class Docs(PackageTest):
    def test_the_examples_run(self):
        page = (ROOT / "docs" / "python.md").read_text().split("## On a cluster")[0]
        shutil.copytree(EXAMPLES, self.folder / "examples")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        names = {"print": str}
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
        self.assertEqual(len(names["scores"]), len(names["responses"]))
