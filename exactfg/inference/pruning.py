"""Cutting a model down to what one question needs, before a fast plan is made for it."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from exactfg.algebra.entries import Entries
from exactfg.algebra.table import Scope
from exactfg.model.bayes_net import BayesNet
from exactfg.model.given import Given

_SMALL_CELLS = 32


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
            cpts, sizes, kept = model.cpts, model.sizes, ancestors(model, [*(asked or ()), *seen])
            children = list(cpts) if asked is None else [name for name in cpts if name in kept]
            factors = [cpts[name] for name in children]
            self.barren = {at: name for at, name in enumerate(children) if name not in kept}
            self.sizes = {name: sizes[name] for name in children}
        else:
            factors, self.sizes = list(model.factors), dict(model.sizes)
        self._conditional = len(factors) if isinstance(model, BayesNet) else 0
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
        self._whole = list(zip(self.scopes, self.entries, strict=True))
        self._stale: set[int] = set()
        for name, size in list(self.sizes.items()):
            if size == 1 or name in given.observed:
                self._narrow(name, [given.observed.get(name, 0)])
        self.possible = not follow_zeros or self._follow_zeros()
        """False if the zeros alone show that the total weight is 0."""
        self._cut_all()

    def fix(self, positions: Mapping[str, int]) -> bool:
        """Keep one state of each of these variables. False if one of those states has been ruled out."""
        for name, position in positions.items():
            if position not in self.states.get(name, (position,)):
                return False
            if name in self.sizes:
                self._narrow(name, [position])
        self._cut_all()
        return True

    def _narrow(self, name: str, positions: list[int]) -> None:
        """Keep only some of a variable's states. Its tables are cut when they are next looked at."""
        self.states[name] = positions
        self._stale.update(self.holders[name])
        if len(positions) == 1:
            del self.sizes[name]
        else:
            self.sizes[name] = len(positions)

    def _cut(self, at: int) -> None:
        scope, entries = self._whole[at]
        self.scopes[at] = tuple([name for name in scope if name in self.sizes])
        self.entries[at] = entries.cut([self.states.get(name) for name in scope])

    def _cut_all(self) -> None:
        while self._stale:
            self._cut(self._stale.pop())

    def _follow_zeros(self) -> bool:
        """Drop each state at which some table is all zeros, until there is none."""
        stale, whole = self._stale, self._whole
        # What the evidence rules out goes first, so that most tables are cut only once. A small table that
        # has not been cut rules too little out to repay the look.
        queue = deque(sorted([at for at in stale if whole[at][1].has_zeros]))
        queue += [
            at
            for at, (scope, entries) in enumerate(whole)
            if entries.has_zeros and at not in stale and (len(scope) < 2 or entries.codes.size > _SMALL_CELLS)
        ]
        queued = set(queue)
        while queue:
            at = queue.popleft()
            if at in stale:
                stale.remove(at)
                self._cut(at)
            scope, entries = self.scopes[at], self.entries[at]
            axes = len(scope)
            # No row of a conditional table is all zeros, unless evidence has taken states from its child.
            if at in self.barren or (at < self._conditional and whole[at][0][0] not in self.states):
                axes = int(scope[:1] == whole[at][0][:1])
            elif not scope and not entries.support():
                return False
            for axis, alive in entries.ruled_out(axes):
                if not alive:
                    return False
                name = scope[axis]
                self._narrow(name, [self.position(name, each) for each in alive])
                fresh = [
                    other for other in self.holders[name] if other not in queued and whole[other][1].has_zeros
                ]
                queued.update(fresh)
                queue += fresh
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

    def spread(self, scope: Scope, values: list[Any], zero: Any) -> list[Any]:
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
