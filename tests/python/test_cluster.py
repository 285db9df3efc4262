"""Scoring on a local Dask cluster, whose workers are processes that never see the model's files."""

import logging
import re
import shutil

import dask.dataframe as dd
import pandas as pd
from distributed import Client
from pandas.testing import assert_frame_equal

import pnet
from support import EXAMPLES, ROOT, ProgramTest


class Cluster(ProgramTest):
    def test_the_scores_are_the_same(self):
        shutil.copytree(EXAMPLES, self.folder / "examples")
        model = pnet.load(self.folder / "examples" / "bank.pnet")
        shutil.rmtree(self.folder / "examples")
        people = model.simulate(20000)
        page = (ROOT / "docs" / "python.md").read_text().split("## On a cluster")[1]
        example = re.search(r"```python\n(.*?)```", page, re.S)[1]
        names = {"model": model, "people": dd.from_pandas(people, npartitions=7)}
        local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": self.folder}
        with Client(
            n_workers=2, threads_per_worker=2, silence_logs=logging.CRITICAL, **local
        ) as client:
            exec(example, names)
            assert_frame_equal(names["scores"].compute(), model.score(people), check_exact=True)
            with self.assertRaisesRegex(pnet.Error, "no column is an item"):
                client.submit(model.score, pd.DataFrame({"x": [1]})).result()
