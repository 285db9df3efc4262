"""The TextMate grammar under VS Code's own tokenizer, and the Vim files under Vim and Neovim."""

import json
import os
import re
import subprocess
from pathlib import Path

from bench.lsp_client import Client, position
from support import PNET, ROOT, ProgramTest

HERE = Path(__file__).parent

# The start of the TextMate scope, and the Vim group, for each mark. «k:word» must be a keyword.
KINDS = {
    "k": ("storage.type|keyword.control", "pnetKeyword|pnetImport|pnetIn"),
    "d": ("entity.name|variable.other", "pnetName|pnetVariable"),
    "f": ("support.type.property-name", "pnetField"),
    "l": ("variable.parameter", "pnetLabel"),
    "b": (
        "support.constant|support.function|constant.language|support.type.pnet",
        "pnetBuiltin|pnetFunction|pnetConstant|pnetShape",
    ),
    "n": ("constant.numeric", "pnetNumber"),
    "o": ("keyword.operator", "pnetOperator"),
    "s": ("string.quoted", "pnetString"),
    "e": ("constant.character.escape", "pnetEscape"),
    "x": ("invalid", "pnetBadEscape"),
    "c": ("comment", "pnetComment"),
    "-": ("source.pnet", "$"),
}
MARK = re.compile("«(.):(.*?)»")
SAMPLE = r"""«k:import» «s:"a # b.pnet"» «c:# item X = "not a string»
«k:model» «d:Größe» «s:"Say »«e:\"»«s:so»«e:\\»«s:"» { «f:description» «o:=» «s:"»«x:\q»«s:"» }
«k:skill» «d:model»; «k:skill» «d:能力2»(«-:model», «-:Skill1», «-:infinite»)
«k:let» «d:table» = «o:-»«n:1e-3» «o:+» «n:.25» * «n:2.» / «-:log» - «b:inf»
«k:rule» «d:Own»(«l:alpha»: «b:vector», «l:beta»: «b:scalar») = «-:theta»[«n:1»] «o:>=» «-:vector»
«k:task» «d:T» { «k:item» «d:Q»(«-:level») "open
  «k:item» «d:R» «o:=» Rubric(«l:T.Q»: «-:item») {
    «f:rule» = «-:Own»; «f:fixed» = «-:table», «-:alpha»
    «k:level» «d:Full»(«-:Q») { «f:beta» = «-:table» }
    «k:level» «s:"Not so"»
    «k:table» { («-:High» «o:|» «n:2», «b:_») «o:->» [«l:Full»: «n:1», «-:a_1»] }
  }
}
«k:group» «d:Rater» { «f:states» = [«-:for», «-:in», «-:group»]; «k:table» { () -> «o:?» } }
«k:template» «d:Form»(«-:Skill», «l:Level»: «n:0») {
  «k:for» «d:in» «k:in» [«-:template»] { «k:skill» «d:in» }
}
«k:for» «d:row» «k:in» «s:"bank.csv"» {
«k:item» «d:row.ID» = row.Type(«b:marked»(«-:row»)) row.«s:"A b"» {
  «f:beta» = «b:shared»(«-:row.inf» + «-:row.b2»)[«-:Rater»]
  «f:link» = «b:directLink»; «f:for» = «-:marked»
} }
«k:task» «d:Pre» «o:=» Form(«l:Skill»: «-:A»)"""


class Highlighting(ProgramTest):
    def built_in_words(self):
        """Marked lines with every rule, link and function that the server knows."""
        client = Client(PNET)
        self.addCleanup(client.close)
        client.initialize()
        for text in ("let X = C", "rule R(alpha: vector, beta: scalar) = "):
            client.open("untitled:1", text)
            at = {"textDocument": {"uri": "untitled:1"}, "position": position(text, len(text))}
            items = client.call("textDocument/completion", at)["result"]["items"]
            words = [item["label"] for item in items if item["kind"] == 3]
            self.assertGreaterEqual(len(words), 10)
            yield from (f"  «b:{word}»(1)" for word in words)

    def check(self, tokenize, column):
        lines = SAMPLE.split("\n") + list(self.built_in_words())
        found = tokenize(self.write("sample.pnet", MARK.sub(r"\2", "\n".join(lines))))
        self.assertEqual(len(found), len(lines))
        for line, names in zip(lines, found):
            for mark in MARK.finditer(line):
                start = len(MARK.sub(r"\2", line[: mark.start()]))
                for name in names[start : start + len(mark[2])]:
                    self.assertRegex(name, f"^({KINDS[mark[1]][column]})", f"{mark[0]} in {line}")

    def test_textmate(self):
        grammar = ROOT / "editors/vscode/syntaxes/pnet.tmLanguage.json"
        command = ["node", HERE / "tokenize.js", grammar]
        self.check(lambda path: json.loads(subprocess.check_output([*command, path])), 0)

    def edit(self, editor, path, *commands):
        setup = (
            f"set nocp enc=utf-8 rtp^={ROOT}/editors/vim | filetype plugin indent on | syntax on"
        )
        command = [editor, "-es", "-u", "NONE", "-i", "NONE", "-n", "--cmd", setup, path, *commands]
        subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, check=True, timeout=60)

    def test_vim_and_neovim(self):
        for editor in ("vim", os.environ.get("NVIM", "nvim")):

            def tokenize(path):
                self.edit(editor, path, "-S", HERE / "tokenize.vim")
                return json.loads(self.read("groups.json"))

            with self.subTest(editor):
                self.check(tokenize, 1)

    def test_vim_indents_as_fmt_does(self):
        tidy = (ROOT / "examples/word-problems.pnet").read_text(encoding="utf-8")
        path = self.write("flat.pnet", re.sub("(?m)^ +", "", tidy))
        self.edit("vim", path, "-c", "normal gg=G", "-c", "wq")
        self.assertEqual(self.read("flat.pnet"), tidy)
