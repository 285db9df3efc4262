"""The installed R package: beside the commands and other packages, in the docs, and from git."""

import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import EXAMPLES, ROOT, ProgramTest

PEER_R = Path(os.environ.get("PNET_PEERS", "absent")) / "bin" / "Rscript"


class RTest(ProgramTest):
    def r(self, code, program="Rscript", **env):
        script = self.write("script.R", "options(warn = 2)\n" + code)
        env = {**os.environ, "OPENBLAS_NUM_THREADS": "1", **env}
        run = subprocess.run(
            [program, script], cwd=self.folder, env=env, capture_output=True, encoding="utf-8"
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def needs(self, package):
        if self.r(f'cat(requireNamespace("{package}", quietly = TRUE))') != "TRUE":
            self.skipTest(f"R has no {package}")


class Commands(RTest):
    def test_same_people_scores_and_estimates(self):
        for name in "aced", "essays", "word-problems":
            with self.subTest(name):
                model = EXAMPLES / f"{name}.pnet"
                self.pnet("simulate", model, "-n", 300, "--seed", 4, "-o", "people.csv")
                self.pnet("score", model, "people.csv", "--digits", 15, "-o", "scores.csv")
                fit = json.loads(self.pnet("fit", model, "people.csv", "--se", "--json").stdout)
                printed = self.r(
                    f"""library(pnet)
                    model <- read_pnet("{model}")
                    same <- function(ours, path) {{
                      ours <- type.convert(lapply(ours, as.vector), as.is = TRUE)
                      theirs <- as.list(read.csv(path, check.names = FALSE))
                      stopifnot(all.equal(ours, theirs, tolerance = 1e-12))
                    }}
                    people <- simulate(model, 300, seed = 4)
                    same(people, "people.csv")
                    same(predict(model, people), "scores.csv")
                    fit <- calibrate(model, people)
                    cat(rbind(coef(fit), sqrt(diag(vcov(fit)))))"""
                )
                # GSL uses R's BLAS there, which rounds otherwise.
                wanted = [entry[key] for entry in fit["parameters"] for key in ("after", "se")]
                for ours, theirs in zip(printed.split(), wanted, strict=True):
                    self.assertAlmostEqual(float(ours), theirs, delta=1e-3)

    def test_progress_shows_and_ctrl_c_ends_a_script(self):
        script = f"""library(pnet); options(pnet.progress = TRUE)
            model <- read_pnet("{EXAMPLES / "aced.pnet"}")
            calibrate(model, simulate(model, 2000)[-1], starts = 1000)"""
        command = ["Rscript", self.write("long.R", script)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as r:
            try:
                self.assertRegex(r.stderr.read(17), rb"\r(Calibrating|Simulating) +\d+%")
                r.send_signal(signal.SIGINT)
                self.assertEqual(r.communicate(timeout=20)[0], b"")
            finally:
                r.kill()


class OtherPackages(RTest):
    def test_excel_spss_and_stata(self):
        shutil.copy(EXAMPLES / "first.pnet", self.folder)
        self.r(
            """library(pnet)
            model <- read_pnet("first.pnet")
            people <- data.frame(Equation = c(1, 0, NA), Proof = c(2, NA, 0))
            scores <- predict(model, people)
            people$Proof <- haven::labelled(people$Proof, c(None = 0, Partial = 1, Full = 2))
            haven::write_dta(people, "r.dta")
            people$Equation <- haven::labelled_spss(c(1, 0, 9), c(Absent = 9), na_values = 9)
            haven::write_sav(people, "r.sav")
            for (data in list(haven::read_dta("r.dta"), haven::as_factor(haven::read_dta("r.dta")),
                              haven::read_sav("r.sav"), haven::read_sav("r.sav", user_na = TRUE))) {
              stopifnot(identical(predict(model, data), scores))
            }

            cars <- readxl::read_excel(readxl::readxl_example("datasets.xlsx"), "mtcars")
            model <- read_pnet(text = "skill S; item vs(S); item am(S)")
            stopifnot(identical(predict(model, cars)$S.eap, predict(model, mtcars)$S.eap))"""
        )

    def test_cpttools(self):
        self.needs("CPTtools")
        self.r(
            """library(pnet); library(CPTtools)
            model <- read_pnet(text = "skill A; skill B { states = [Yes, No] }; item Y(A)
              item X(A, B) { states = [Full, Part, None]; alpha = (1.2, 0.8); beta = [1, -1] }")
            theirs <- calcDPCFrame(list(A = c("High", "Medium", "Low"), B = c("Yes", "No")),
                                   c("Full", "Part", "None"), log(c(1.2, 0.8)), list(1, -1))
            stopifnot(all.equal(cpf(model, "X"), theirs, tolerance = 1e-12),
                      all.equal(c(cpa(model, "X")), c(as.CPA(theirs)), tolerance = 1e-12))
            for (node in c("A", "Y", "X")) {
              frame <- cpf(model, node)
              array <- cpa(model, node)
              stopifnot(is.CPF(frame), is.CPA(array), all.equal(c(normalize(array)), c(array)),
                        all.equal(c(numericPart(as.CPF(array))), c(numericPart(frame))))
              print(barchart.CPF(frame))
            }"""
        )

    @unittest.skipUnless(PEER_R.exists(), "bnlearn is absent (make peers)")
    def test_bnlearn(self):
        model = EXAMPLES / "aced.pnet"
        self.pnet("build", model, "--format", "bif")
        self.r(f'saveRDS(pnet::as_bnlearn(pnet::read_pnet("{model}")), "ours.rds")')
        self.r(
            """library(bnlearn)
            ours <- readRDS("ours.rds")
            theirs <- read.bif("cpt/ACED.bif")
            people <- rbn(ours, 50)
            stopifnot(all.equal(bn.net(ours), bn.net(theirs)),
                      all.equal(logLik(ours, people), logLik(theirs, people)),
                      all.equal(ours, custom.fit(bn.net(ours), coef(ours))))""",
            program=PEER_R,
            R_LIBS="",
        )


class Docs(RTest):
    def test_the_examples_print_what_they_show(self):
        for page in "r.md", "r-aced.md":
            with self.subTest(page):
                text = (ROOT / "docs" / page).read_text(encoding="utf-8")
                blocks = re.findall(r"^```r\n(.*?)^```", text, flags=re.M | re.S)
                code = "".join(block for block in blocks if "install" not in block)
                printed = iter(line.rstrip() for line in self.r(code).splitlines())
                shown = re.findall(r"^#> (?!\.\.\.)(.+)", code, flags=re.M)
                self.assertTrue(shown)
                for line in shown:
                    self.assertIn(line, printed)


class Install(RTest):
    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_from_a_git_url(self):
        clone, library = self.folder / "clone", self.folder / "R library"
        library.mkdir()
        subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True)
        self.r(
            f"""options(warn = 0, repos = character())
            remotes::install_git("{clone.as_uri()}", subdir = "api/r", lib = "{library}",
                                 git = "external", dependencies = FALSE)""",
            PNET_LIBRARY_CFLAGS="-O0",
            R_LIBS="",
        )
        shutil.rmtree(clone)
        answered = self.r(
            f"""library(pnet, lib.loc = "{library}")
            model <- read_pnet(system.file("extdata", "aced.pnet", package = "pnet"))
            cat(predict(model, simulate(model, 2))$answered)""",
            R_LIBS="",
        )
        self.assertEqual(answered, "63 63")
