"""Small readers of the network formats, written from their descriptions and not from pnet's code.

Each gives {"nodes": {name: {"states", "parents", "probs", ...}}} in the order of the file, with
`probs` flat: the node's own state fastest, then its last parent."""

import itertools
import re
from xml.etree import ElementTree

NUMBER = r"\d+(?:\.\d+)?(?:e-\d+)?"  # with a leading zero, and no trailing point


def numbers(text):
    words = re.findall(r"[^\s,();]+", text)
    assert all(re.fullmatch(NUMBER, word) for word in words), text
    return list(map(float, words))


def dne_value(token):
    if not token.startswith('"'):
        return token

    def unescape(match):
        return chr(int(match[1], 16)) if len(match[1]) == 2 else {"n": "\n"}.get(match[1], match[1])

    return re.sub(r"\\([0-9A-F]{2}|.)", unescape, token[1:-1]).encode("latin-1").decode()


def dne_block(tokens):
    block = {}
    while (word := next(tokens, "}")) != "}":
        if (name := next(tokens)) != "=":
            assert next(tokens) == "{"
            inner = dne_block(tokens)
            assert next(tokens) == ";" and name not in block.get(word, {})
            block[word] = inner if word == "user" else {**block.get(word, {}), name: inner}
            continue
        value = list(itertools.takewhile(";".__ne__, tokens))
        if value[0] == "(":
            runs = itertools.pairwise(value)
            slots = [a for a, b in runs if b in ",)"] if len(value) > 2 else []
            block[word] = ["" if slot in "(," else dne_value(slot) for slot in slots]
        else:
            block[word] = dne_value(*value)
    return block


def read_dne(text):
    assert text.startswith("// ~->[DNET-1]->~\n") and text.isascii()
    tokens = re.findall(r'//.*|"(?:[^"\\\n]|\\.)*"|[\w.+-]+|\S', text)
    ((name, net),) = dne_block(t for t in tokens if not t.startswith("//"))["bnet"].items()
    for node in net.setdefault("node", {}).values():
        node["probs"] = numbers(" ".join(node["probs"]))
    return {**net, "name": name, "nodes": net["node"]}


def read_bif(text):
    nodes = {}
    variables = r"variable (\w+) \{\n  type discrete \[ (\d+) \] \{ (.*) \};\n\}"
    for name, count, states in re.findall(variables, text):
        nodes[name] = {"states": states.split(", ")}
        assert len(nodes[name]["states"]) == int(count)
    for name, given, body in re.findall(r"probability \( (\w+)(?: \| (.*))? \) \{([^}]*)", text):
        parents = given.split(", ") if given else []
        rows = re.findall(r"  (?:table|\((.*)\)) (.*);", body)
        labels = itertools.product(*(nodes[parent]["states"] for parent in parents))
        assert [label for label, _ in rows] == list(map(", ".join, labels))
        nodes[name].update(parents=parents, probs=numbers(" ".join(row for _, row in rows)))
    return {"nodes": nodes}


def read_net(text):
    assert text.startswith("net\n{")
    nodes = {}
    for name, body in re.findall(r"^node (\w+)\n\{([^}]*)", text, re.M):
        states, label = re.search(r"states = \((.*)\);", body), re.search('label = "(.*)";', body)
        nodes[name] = {"states": re.findall('"(.*?)"', states[1]), "label": label and label[1]}
    for name, given, data in re.findall(r"potential \( (\w+)(.*)\)\n\{\n  data = ([^;]*);", text):
        parents, shape = given.split()[1:], "x"
        for member in reversed(parents + [name]):
            shape = "(" + shape * len(nodes[member]["states"]) + ")"
        assert "".join(re.sub(NUMBER, "x", data).split()) == shape
        nodes[name].update(parents=parents, probs=numbers(data))
    return {"nodes": nodes}


def read_xmlbif(text):
    network, nodes = ElementTree.fromstring(text).find("NETWORK"), {}
    for variable in network.iter("VARIABLE"):
        nodes[variable.findtext("NAME")] = {"states": [s.text for s in variable.iter("OUTCOME")]}
    for table in network.iter("DEFINITION"):
        parents, probs = [p.text for p in table.iter("GIVEN")], numbers(table.findtext("TABLE"))
        nodes[table.findtext("FOR")].update(parents=parents, probs=probs)
    return {"name": network.findtext("NAME"), "nodes": nodes}


def read_xdsl(text):
    root, nodes = ElementTree.fromstring(text), {}
    for cpt in root.iter("cpt"):
        assert re.fullmatch(r"\S+( \S+)*", cpt.findtext("probabilities"))
        nodes[cpt.get("id")] = {
            "states": [state.get("id") for state in cpt.iter("state")],
            "parents": cpt.findtext("parents", "").split(),
            "probs": numbers(cpt.findtext("probabilities")),
        }
    for node in root.iter("node"):
        nodes[node.get("id")].update({field.tag: field.text for field in node})
    return {"title": root.find("extensions/genie").get("name"), "nodes": nodes}


READERS = dict(dne=read_dne, bif=read_bif, net=read_net, xmlbif=read_xmlbif, xdsl=read_xdsl)
