"""Fills a folder with small inputs for a fuzzer to start from: seeds.py TARGET FOLDER"""

import hashlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support import CASES, EXAMPLES, PNET


def pnet():
    """Each case and example, and each of their declarations after a few that they lean on."""
    head = "skill A\nskill B\nlet S = [Full, Partial, None]\n"
    for path in [*CASES.rglob("*.pnet"), *EXAMPLES.glob("*.pnet")]:
        text = re.sub(r" *#!.*", "", path.read_text(encoding="utf-8"))
        if len(text) < 3000:
            yield text
            yield from (head + part for part in re.split(r"\n(?=\w)", text))


def expansion():
    """Each mistake, and each model that reads at most two sheets, with them."""
    from test_sheets import mistakes

    for source, sheets, _ in mistakes():
        yield "\f".join([source, *sheets])
    for path in [*CASES.rglob("*.pnet"), *EXAMPLES.glob("*.pnet")]:
        text = re.sub(r" *#.*", "", path.read_text(encoding="utf-8"))
        if not re.search(r"\b(template|for) ", text):
            continue
        names = [
            name for name in re.findall(r'"(.*?\.csv)"', text) if (path.parent / name).exists()
        ]
        for pair in list(itertools.permutations(names, 2)) or [names]:
            parts = [text, *((path.parent / name).read_text(encoding="utf-8") for name in pair)]
            for name, own in zip(pair, ["s.csv", "t.csv"]):
                parts[0] = parts[0].replace(name, own)
            yield "\f".join(re.sub(r'(?m)^for row in "parts.*\n(  .*\n}\n)?', "", p) for p in parts)


def built(kind):
    """For each small model that compiles, the files that build writes, as one input."""
    for text in pnet():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "m.pnet").write_text(text, encoding="utf-8")
            command = [PNET, "build", "m.pnet", "--format", kind]
            subprocess.run(command, cwd=folder, stderr=subprocess.DEVNULL)
            files = sorted(p for p in Path(folder, "cpt").rglob("[!.]*") if p.is_file())
            yield b"\f".join(re.sub(rb"\n\s+", b"\n", p.read_bytes()) for p in files)


def dne():
    yield from built("dne")
    yield from built("spokes")
    yield (
        "bnet N { node A { kind = NATURE; discrete = TRUE; states = (H, L); parents = ();"
        ' probs = ((0.5, 0.5)); title = "\\FF\\FEa\\00\\\n  \\|"; visual V { center = (1, 2); }; };'
        " node B { kind = NATURE; discrete = FALSE; levels = (0, 1, INFINITY); parents = (A);"
        ' functable = (#0, #1); user U { betas = "list(c(A = -2L), 3:2, numeric(0), NULL)";'
        ' Q = "structure(c(TRUE, FALSE), .Dim = 2:1, .Names = character(0))"; }; }; };'
    )


def sheets():
    from test_import_csv import NETS, NODES, OMEGA, Q

    for text in [
        "\0" + "\f".join([NODES, OMEGA, Q, NETS]),
        "\0" + "\f".join([NODES, OMEGA]),
        "\1High,Low\n0.6,0.4\n\fpart0,Yes,No\nHigh,0.9,0.1\nLow,0.2,0.8\n",
        "\2item,Add,Carry\nQ1,1,0\nQ2,TRUE,TRUE\n",
        "\3,A,B,C\nA,1,0.5,0.3\nB,0.5,1,0.4\nC,0.3,0.4,1\n",
    ]:
        yield text
        yield text[0] + "A title\r\n\r\n" + text[1:].replace(",", ";").replace("0.", "0,")


def responses():
    people = (
        'id,P,Q,S,T.Time,A,NumCases\n"=a,b",Full,2,1,3.5,High,2\n,,,,,,\n2,0,NA,correct,Slow,,1\n'
    )
    netica = "// ~->[CASE-1]->~\nIDnum\tP\tQ\tS\n1\tFull\t#0\t*\n"
    coded = 'id,Choice,1,Unranked,Q,w\n1,x,0,No,"{2 0.5, 1 0.2}",0.5\n2,9,1,Yes sir,omit,1\n'
    long = "id,item,response,w\n1,P,Full,2\n1,Q,0,2\n2,Choice,2,1\n1,P,None,2\n"
    rated = "id,G,Rated,Grid\n1,1,0,0.5\n2,,1,t1\n3,{Ann 0.5},1,\n"
    for flags in [*range(16), 16, 24, 48, 56, 64, 128, 136, 152]:
        for text in people, "sep=;\n" + people.replace(",", ";"), netica, coded, long, rated:
            yield bytes([flags]) + text.encode()


def query():
    people = [{}, {"P": "Full", "Q": 0, "T.Time": 3.5, "1": True}, {"P": "Full", "S": 0}]
    people += [{"G": 1, "Rated": "{Correct 0.5, Incorrect 1}", "Grid": -0.4, "Choice": "x"}]
    people += [{"T.C": "High", "G": "{Ann 1}", "Unranked": None, "Q": "omit"}]
    goals = [None, {}, {"target": ["A", "T.C"], "count": 9}, {"target": "Grid", "state": 0.5}]
    goals += [{"state": "Medium", "target": "B", "among": ["T", "P"]}, {"label": "easy"}]
    for responses, goal in itertools.product(people, goals):
        yield json.dumps({"id": 7, "responses": responses, "nodes": ["B", "G", "S"], "next": goal})


def lsp():
    for i, text in enumerate(pnet()):
        at = len(text) - i * 7 % min(len(text), 60)
        yield text[:at] + "@" + text[at:]
    document = {"uri": "file:///no/such/folder/m.pnet", "version": 2}
    place = {"line": 5, "character": 9}
    span = {"start": place, "end": {"line": 5, "character": 10}}
    params = {"textDocument": document, "position": place, "range": span, "newName": "Z", "id": 1}
    params["contentChanges"] = [{"range": span, "text": "\U0001f600("}]
    methods = "didChange didClose hover completion rename codeAction formatting".split()
    for method in [f"textDocument/{m}" for m in methods] + ["$/cancelRequest", "shutdown", "exit"]:
        for identity in {}, {"id": 1}:
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identity})
            yield body + "\n" + body
            yield f"Content-Length: {len(body)}\r\n\r\n{body}"


def editor():
    changes = [("alpha", 1.5), ("beta", -0.5), ("shift", 1), ("r2", 0.3), ("scale", 2), ("q", [1])]
    changes += [("guess", 0.1), ("threshold", 0), ("row", [0.2, 0.8])]
    changes += [("rule", rule) for rule in ("Mean", "Inhibitor", "OffsetDisjunctive")]
    changes += [("link", link) for link in ("normalLink", "gradedResponse", "masteryLink")]
    for node, pair in itertools.product(
        ["B", "P", "Q", "S", "T.Time"], zip(changes, changes[4:] * 2)
    ):
        common = {"node": node, "step": 0, "parent": 0, "row": 1, "in_rubric": node == "P"}
        requests = [{"action": "change", "setting": s, "value": v, **common} for s, v in pair]
        requests += [{"action": action, "node": node} for action in ("undo", "redo", "save")]
        yield "\n".join(json.dumps(request)[1:] for request in requests)


if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in globals()[target]():
        data = seed if isinstance(seed, bytes) else seed.encode()
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
