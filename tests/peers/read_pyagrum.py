"""Prints a network as pyAgrum reads it, as JSON: for each node its parents, and each probability
after the states that it belongs to, the node's own last."""

import itertools
import json
import sys

import pyagrum

network = pyagrum.BayesNet()
load = {"bif": "loadBIF", "xmlbif": "loadBIFXML", "net": "loadNET", "xdsl": "loadXDSL"}
getattr(network, load[sys.argv[1].rsplit(".", 1)[1]])(sys.argv[1])
nodes = {}
for name in network.names():
    parents = [network.variable(parent).name() for parent in network.parents(name)]
    family, table = parents + [name], network.cpt(name)
    labels = [network.variable(member).labels() for member in family]
    cells = [
        [*(states[i] for states, i in zip(labels, at)), table[dict(zip(family, at))]]
        for at in itertools.product(*(range(len(states)) for states in labels))
    ]
    nodes[name] = {"parents": parents, "cells": cells}
json.dump(nodes, sys.stdout)
