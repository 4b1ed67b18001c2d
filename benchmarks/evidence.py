"""Evidence for the standard networks: five leaves, observed as in one forward sample."""

import random


def sampled_leaves(net, seed, chosen=None):
    chance, positions = random.Random(seed), {}
    for name, cpt in net.cpts.items():
        row = cpt.entries.numerators[(slice(None), *(positions[parent] for parent in cpt.scope[1:]))]
        (positions[name],) = chance.choices(range(len(row)), [int(n) / cpt.entries.denominator for n in row])
    parents = {parent for cpt in net.factors for parent in cpt.scope[1:]}
    leaves = [name for name in net.variables if name not in parents]
    chosen = chosen or chance.sample(leaves, min(5, len(leaves)))
    return {name: net.variable(name).states[positions[name]] for name in chosen}
