"""A whole generation: Rastrigin, tournaments of 4, one-point crossover, Gaussian mutation and 8 elites.

The two sides draw different numbers, so they are checked by the mean cost that they reach.
"""

import functools
import math
import sys
from collections.abc import Callable

import torch

from .case import agree, wall_time
from .kernels import Pair, run

GENES = 300
BOUND = 5.12
CHECKED = 10


def breed(population: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    rows, device = len(population), population.device
    cost = (population * population + 10 * (1 - torch.cos(math.tau * population))).sum(1)
    entrants = torch.randint(rows, (rows, 4), device=device)
    picks = entrants.gather(1, cost[entrants].argmin(1, keepdim=True)).view(-1, 2)
    crossed, place = torch.rand(2, rows // 2, 1, 1, device=device)
    cuts = torch.where(crossed < 0.8, (place * GENES).long(), GENES)
    is_own = torch.arange(GENES, device=device) < cuts
    children = torch.where(is_own, population[picks], population[picks.flip(1)]).view(rows, GENES)
    moved = (children + 0.5 * torch.randn_like(children)).clamp(-BOUND, BOUND)
    children = torch.where(torch.rand_like(children) < 1 / GENES, moved, children)
    children[:8] = population[cost.topk(8, largest=False).indices]
    return children, cost


def generation(rows: int, repeats: int) -> Pair:
    ours, plain, our_cost = map(float, run("generation", str(rows), str(CHECKED), str(repeats)).split())
    step = torch.compile(breed, dynamic=False, fullgraph=True)
    population = (torch.rand(rows, GENES, device="cuda") * 2 - 1) * BOUND
    for _ in range(CHECKED):
        population, cost = step(population)
    agree(cost.mean(), torch.tensor(our_cost), 0.03)

    def compiled() -> None:
        nonlocal population
        for _ in range(repeats):
            population = step(population)[0]
        torch.cuda.synchronize()

    times = {"torch.compile": wall_time(compiled) / repeats}
    # A graph must end with the population where it began. Ten generations share the cost of that copy.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        population.copy_(functools.reduce(lambda parents, _: step(parents)[0], range(10), population))

    def replayed() -> None:
        for _ in range(repeats // 10):
            graph.replay()
        torch.cuda.synchronize()

    times["torch.compile in a CUDA graph"] = wall_time(replayed) / repeats
    print(f"{rows} chromosomes: ours {ours:.1f}, without a graph {plain:.1f}; {times}", file=sys.stderr)
    fastest = min(times, key=times.__getitem__)
    return ours, fastest, times[fastest]


CASES: dict[str, Callable[[], Pair]] = {
    "generation/large": functools.partial(generation, 1 << 20, 10),
    "generation/small": functools.partial(generation, 1024, 1000),
}
