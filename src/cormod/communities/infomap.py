"""Minimise the two-level map equation: node moves, aggregation, fine and coarse tuning."""

from math import log2

import numpy as np

from cormod.communities.map_equation import Flow
from cormod.core.arrays import Bools, Floats, Ints, kernel
from cormod.networks.network import Graph

_SWEEPS = 10
_ENOUGH = 2e-3  # Tuning stops once a round saves less than this share of the code.


def infomap(graph: Graph, rng: np.random.Generator | None, regularized: bool = False) -> Ints:
    """Each node's module, numbered from 0. Without `rng`, the most visited nodes move first."""
    flow = Flow.of(graph, regularized)
    total = flow.visits.sum()
    if total == 0:
        return np.arange(flow.size)
    module, top = _aggregate(flow, move_nodes(flow, np.arange(flow.size), rng)[0], rng)
    while top.size > 1:
        before = top.module_terms()
        module, _ = move_nodes(flow, module, rng)
        # Coarse tuning: break each module into pieces, and let those move as wholes.
        piece, _ = move_nodes(flow, np.arange(flow.size), rng, fence=module, sweeps=1)
        pieces = flow.merge(piece)
        parent: Ints = np.empty(pieces.size, np.int64)
        parent[piece] = module
        parent, top = _aggregate(pieces, move_nodes(pieces, parent, rng)[0], rng)
        module = parent[piece]
        if before - top.module_terms() < _ENOUGH * total * log2(flow.size):
            break
    if top.module_terms() > total * log2(total) * (1 + 1e-12) + 1e-12:
        return np.zeros(flow.size, np.int64)
    return module


def _aggregate(flow: Flow, module: Ints, rng: np.random.Generator | None) -> tuple[Ints, Flow]:
    """Move whole modules into each other for as long as that shortens the code."""
    top = flow.merge(module)
    while True:
        merged, gain = move_nodes(top, np.arange(top.size), rng)
        if gain == 0:
            return module, top
        module, top = merged[module], top.merge(merged)


def move_nodes(
    flow: Flow,
    module: Ints,
    rng: np.random.Generator | None,
    fence: Ints | None = None,
    sweeps: int = _SWEEPS,
) -> tuple[Ints, float]:
    """Move each node to its best module; return the modules and the fall in `module_terms`.

    With a fence, nodes only join nodes that are on the same side of it.
    """
    size, module = flow.size, module.copy()
    state = np.zeros((size, 6))
    if fence is None:
        fence = module[:0]
    gain = _sweep(
        *flow,
        module,
        fence,
        np.argsort(-flow.visits, kind="stable") if rng is None else rng.permutation(size),
        sweeps,
        state,
        np.zeros(size),
        np.empty(size + 4, np.int64),
        np.empty(size + 1, np.int64),
        np.ones(size, np.bool_),
    )
    return (np.cumsum(state[:, MEMBERS] > 0) - 1)[module], gain


# Columns of the modules' state. TERM caches the module's own part of the codelength.
CUT, VISITS, PRIOR, MEMBERS, EXIT, TERM = range(6)


@kernel
def _f(x: float) -> float:
    return x * log2(x) if x > 0 else 0.0


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    cut: Floats,
    visits: Floats,
    prior: Floats,
    module: Ints,
    fence: Ints,
    order: Ints,
    sweeps: int,
    state: Floats,
    link: Floats,
    candidates: Ints,
    vacant: Ints,
    stale: Bools,
) -> float:
    size, fenced = len(module), len(fence) > 0
    all_prior = all_visits = exits = gain = 0.0
    for node in range(size):
        own = module[node]
        state[own, VISITS] += visits[node]
        state[own, PRIOR] += prior[node]
        state[own, MEMBERS] += 1
        all_prior += prior[node]
        all_visits += visits[node]
    vacancies = np.int64(0)
    for node in range(size):
        own = module[node]
        outside = cut[node]
        if state[own, MEMBERS] > 1:
            outside = 0.0
            for edge in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                outside += weights[edge] * (module[np.uint32(indices[edge])] != own)
        state[own, CUT] += outside
    for m in range(size):
        state[m, EXIT] = state[m, CUT] + state[m, PRIOR] * (all_prior - state[m, PRIOR])
        state[m, TERM] = _f(state[m, EXIT] + state[m, VISITS]) - 2 * _f(state[m, EXIT])
        exits += state[m, EXIT]
        vacant[vacancies] = m
        vacancies += state[m, MEMBERS] == 0
    growing = vacancies == 0

    for sweep in range(sweeps):
        gain_before = gain
        for turn in range(size):
            node = order[turn]
            own = module[node]
            # A node that others have just joined waits, or small modules never get to form.
            if not stale[node] or (growing and sweep == 0 and state[own, MEMBERS] > 1):
                continue
            stale[node] = False
            first, last = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
            count, strongest = np.uint64(0), 0.0
            for edge in range(first, last):
                neighbour = np.uint32(indices[edge])
                if not fenced or fence[neighbour] == fence[node]:
                    other = np.uint64(module[neighbour])
                    candidates[count] = other
                    count += np.uint64(link[other] == 0 and weights[edge] > 0)
                    link[other] += weights[edge]
                    strongest = max(strongest, link[other])
            if all_prior > 0 and not fenced and last - first <= 2:
                # Only the prior ties such a node to most modules, so try some at random.
                for shift in range(1, 4):
                    candidates[count] = module[order[(turn + shift + 3 * sweep) % size]]
                    count += np.uint64(1)
            if vacancies > 0 and state[own, MEMBERS] > 1:
                candidates[count] = vacant[vacancies - 1]
                count += np.uint64(1)

            leaving = cut[node] + prior[node] * (all_prior - prior[node])
            tie = link[own] + prior[node] * (state[own, PRIOR] - prior[node])
            left_exit = state[own, EXIT] - leaving + 2 * tie
            left_term = _f(left_exit + state[own, VISITS] - visits[node]) - 2 * _f(left_exit)
            # Candidates are ranked with the index code linearised; the winner is priced exactly.
            slope = log2(max(exits, leaving, 1e-300)) + 1.4426950408889634
            best, best_price, best_exit, best_term = own, np.inf, 0.0, 0.0
            for c in range(count):
                m = candidates[c]
                if m == own or 0 < link[m] < 0.2 * strongest:
                    continue
                new_exit = state[m, EXIT] + leaving - 2 * (link[m] + prior[node] * state[m, PRIOR])
                term = _f(new_exit + state[m, VISITS] + visits[node]) - 2 * _f(new_exit)
                price = term - state[m, TERM] + slope * (new_exit - state[m, EXIT])
                if price < best_price:
                    best, best_price, best_exit, best_term = m, price, new_exit, term
            for c in range(count):
                link[candidates[c]] = 0.0
            if best == own:
                continue
            new_exits = exits + left_exit - state[own, EXIT] + best_exit - state[best, EXIT]
            change = _f(new_exits) - _f(exits)
            change += left_term - state[own, TERM] + best_term - state[best, TERM]
            if change > -1e-12 * all_visits:
                continue

            gain -= change
            exits = new_exits
            vacancies -= state[best, MEMBERS] == 0
            module[node] = best
            for m, way in ((own, -1.0), (best, 1.0)):
                state[m, VISITS] += way * visits[node]
                state[m, PRIOR] += way * prior[node]
                state[m, MEMBERS] += way
            state[own, EXIT], state[own, TERM] = left_exit, left_term
            state[best, EXIT], state[best, TERM] = best_exit, best_term
            vacant[vacancies] = own
            vacancies += state[own, MEMBERS] == 0
            for edge in range(first, last):
                neighbour = np.uint32(indices[edge])
                stale[neighbour] |= module[neighbour] != best
        if gain - gain_before <= 1e-5 * all_visits:
            break
    return gain
