"""Cutting a model down to what one question needs, before a fast plan is made for it."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from exactfg.algebra.entries import Entries
from exactfg.algebra.table import Scope
from exactfg.model.bayes_net import BayesNet
from exactfg.model.given import Given


def ancestors(net: BayesNet, variables: Iterable[str]) -> set[str]:
    """The variables with all that lie above them."""
    cpts, found = net.cpts, set(variables)
    stack = list(found)
    while stack:
        for parent in cpts[stack.pop()].scope:
            if parent not in found:
                found.add(parent)
                stack.append(parent)
    return found


class Pruned:
    """Tables whose product is the model's under the evidence, over the states that remain possible.

    In a Bayes net only the ancestors of `asked` and of the evidence are kept, since the other tables sum
    to 1; None asks about everything. A variable with one state left is in no scope. `sizes` lists the others,
    and `states` gives the positions that remain of each variable that has lost some.
    """

    def __init__(self, given: Given, asked: Iterable[str] | None, follow_zeros: bool = True) -> None:
        model = given.model
        self.given = given
        self.barren: dict[int, str] = {}
        """The child of each table that no evidence depends on, parents first."""
        if isinstance(model, BayesNet):
            seen = [*given.observed, *given.soft]
            kept = model.cpts.keys() if asked is None else ancestors(model, [*asked, *seen])
            children = [name for name in model.cpts if name in kept]
            factors = [model.cpts[name] for name in children]
            if asked is None:
                core = ancestors(model, seen)
                self.barren = {at: name for at, name in enumerate(children) if name not in core}
            self.sizes = {name: model.sizes[name] for name in children}
        else:
            factors, self.sizes = list(model.factors), dict(model.sizes)
        factors += given.soft.values()
        self.scopes: list[Scope] = [factor.scope for factor in factors]
        self.entries: list[Entries] = [factor.entries for factor in factors]
        self.states: dict[str, list[int]] = {}
        self.holders: dict[str, list[int]] = {name: [] for name in self.sizes}
        for at, scope in enumerate(self.scopes):
            for name in scope:
                self.holders[name].append(at)
        for name, holders in self.holders.items():
            if not holders:
                holders.append(len(self.scopes))
                self.scopes.append((name,))
                self.entries.append(Entries.read(np.ones(self.sizes[name], int)))
        for name, size in list(self.sizes.items()):
            if size == 1 or name in given.observed:
                self.narrow(name, [given.observed.get(name, 0)])
        self.possible = not follow_zeros or self._follow_zeros()
        """False if the zeros alone show that the total weight is 0."""

    def narrow(self, name: str, positions: list[int]) -> None:
        """Keep only some of the states that a variable has left."""
        before = self.states.get(name)
        self.states[name] = positions if before is None else [before[at] for at in positions]
        single = len(positions) == 1
        for at in self.holders[name]:
            scope = self.scopes[at]
            axis = scope.index(name)
            self.entries[at] = self.entries[at].cut(
                (slice(None),) * axis + (positions[0] if single else positions, ...)
            )
            if single:
                self.scopes[at] = scope[:axis] + scope[axis + 1 :]
        if single:
            del self.sizes[name]
        else:
            self.sizes[name] = len(positions)

    def _follow_zeros(self) -> bool:
        """Drop each state at which some table is all zeros, until there is none."""
        queue = deque([at for at, entries in enumerate(self.entries) if entries.has_zeros])
        queued = set(queue)
        while queue:
            at = queue.popleft()
            support, scope = self.entries[at].support(), self.scopes[at]
            nonzero = np.count_nonzero(support)
            if not nonzero:
                return False
            zeros = support.size - nonzero
            for axis, name in enumerate(scope):
                size = support.shape[axis]
                if zeros * size < support.size:
                    continue
                alive: Any = support.swapaxes(0, axis).reshape(size, -1).any(axis=1).tolist()
                if not all(alive):
                    self.narrow(name, [position for position in range(size) if alive[position]])
                    for other in self.holders[name]:
                        if other not in queued and self.entries[other].has_zeros:
                            queued.add(other)
                            queue.append(other)
            queued.remove(at)
        return True

    def connected_to(self, start: Iterable[int]) -> list[int]:
        """The tables that shared variables join to those in `start`, in order."""
        found, visited = set(start), set()
        stack = list(found)
        while stack:
            for name in self.scopes[stack.pop()]:
                if name not in visited:
                    visited.add(name)
                    fresh = [at for at in self.holders[name] if at not in found]
                    found.update(fresh)
                    stack += fresh
        return sorted(found)

    def position(self, name: str, at: int) -> int:
        """The position among all of a variable's states of the one that is now at `at`."""
        return self.states[name][at] if name in self.states else at

    def spread(self, scope: Scope, values: Sequence[Any], zero: Any) -> Sequence[Any]:
        """Values over the remaining states of `scope`, laid out over all its states."""
        if self.states.keys().isdisjoint(scope):
            return values
        sizes: Mapping[str, int] = self.given.model.sizes
        cells, count = [0], 1
        for name in scope:
            size = sizes[name]
            cells = [cell * size + at for cell in cells for at in self.states.get(name) or range(size)]
            count *= size
        spread = [zero] * count
        for cell, value in zip(cells, values, strict=True):
            spread[cell] = value
        return spread
