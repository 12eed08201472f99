"""Selection, crossover, mutation and elitism. A population is a matrix with a chromosome in each row.

A `seed` is a run's number, or a pair of that and a generation. One seed serves all steps of a generation, and
gives the same bits on every device, in every library, and in Rust. Two calls of one function with one seed
draw the same.

A crossover pairs rows 0 and 1, 2 and 3, and so on, or with `picks` the rows that those name. It crosses a
pair with the chance `rate`, and otherwise copies it. An odd last parent is copied. A mutation changes each
gene with the chance `rate`.
"""

from collections.abc import Sequence
from typing import SupportsIndex

from . import _native
from ._array import AnyArray
from ._calls import FLOATS, argument, call, checked, compute, count, indices, located, scalars, writable
from ._places import Place, place_of

__all__ = [
    "blend_crossover",
    "flip_mutation",
    "gaussian_mutation",
    "keep_fittest",
    "one_point_crossover",
    "polynomial_mutation",
    "reset_mutation",
    "simulated_binary_crossover",
    "tournament",
    "two_point_crossover",
    "uniform_crossover",
]

_Seed = SupportsIndex | tuple[SupportsIndex, SupportsIndex]
_Bounds = Sequence[float]


def _draws(seed: _Seed) -> tuple[int, int]:
    run, generation = seed if isinstance(seed, tuple | list) else (seed, 0)
    return count(run, "the seed", 64), count(generation, "the seed's generation", 32)


def _bounds(place: Place, population: AnyArray, kind: str, bounds: _Bounds | None) -> bytes:
    """The bounds as two genes, if this kind of operator has any."""
    if kind in ("uniform", "two-point", "flip"):
        return b""
    checked(place, population, "population", 2, () if kind == "reset" else FLOATS)
    if bounds is None or len(bounds) != 2:
        raise ValueError(f"bounds is {bounds!r}; give a least and a greatest value for all genes")
    return scalars(place.dtype(population), *bounds)


def _parents(population: AnyArray, picks: AnyArray) -> tuple[Place, AnyArray, AnyArray, tuple[int, int]]:
    """With the shape of the children."""
    place, population = located(population)
    rows, genes = checked(place, population, "population", 2).shape
    picks = None if picks is None else indices(place, picks, "picks")
    return place, population, picks, (rows if picks is None else len(picks), genes)


def tournament(
    fitness: AnyArray,
    size: SupportsIndex,
    seed: _Seed,
    *,
    winners: SupportsIndex | None = None,
    lowest: bool = False,
) -> AnyArray:
    """The rows that win tournaments of `size` random entrants, for `picks`: by default as many as there are
    rows.

    The highest fitness wins, unless `lowest` is set. NaN loses to any number.
    """
    place, fitness = located(fitness)
    (rows,) = checked(place, fitness, "fitness", 1).shape
    shape = (rows if winners is None else count(winners, "winners"),)
    return compute(
        place,
        _native.select_winners,
        [fitness],
        shape,
        "int64",
        count(size, "size", 32),
        bool(lowest),
        _draws(seed),
    )


def one_point_crossover(
    population: AnyArray,
    rate: float = 1.0,
    seed: _Seed | None = None,
    *,
    picks: AnyArray = None,
    cuts: AnyArray = None,
) -> AnyArray:
    """Children that exchange the genes from a cut on.

    Give a `seed` for random cuts, or `cuts` with one for each pair.
    """
    if (seed is None) == (cuts is None) or (cuts is not None and rate != 1):
        raise TypeError("give either a rate and a seed, or cuts")
    place, population, picks, shape = _parents(population, picks)
    inputs = [population, picks, None if cuts is None else indices(place, cuts, "cuts")]
    return compute(place, _native.crossover, inputs, shape, place.dtype(population), rate, _draws(seed or 0))


def _recombine(
    kind: str,
    population: AnyArray,
    picks: AnyArray,
    rate: float,
    seed: _Seed,
    spread: float = 0,
    bounds: _Bounds | None = None,
) -> AnyArray:
    place, population, picks, shape = _parents(population, picks)
    options = kind, rate, spread, _bounds(place, population, kind, bounds), _draws(seed)
    return compute(place, _native.recombine, [population, picks], shape, place.dtype(population), *options)


def uniform_crossover(population: AnyArray, rate: float, seed: _Seed, *, picks: AnyArray = None) -> AnyArray:
    """Children that exchange each gene with a chance of one half."""
    return _recombine("uniform", population, picks, rate, seed)


def two_point_crossover(
    population: AnyArray, rate: float, seed: _Seed, *, picks: AnyArray = None
) -> AnyArray:
    """Children that exchange the genes between two random cuts."""
    return _recombine("two-point", population, picks, rate, seed)


def blend_crossover(
    population: AnyArray,
    rate: float,
    seed: _Seed,
    *,
    bounds: _Bounds,
    alpha: float = 0.5,
    picks: AnyArray = None,
) -> AnyArray:
    """BLX-alpha: each gene is drawn between the parents', or up to `alpha` of their distance beyond, and
    clamped.
    """
    return _recombine("blend", population, picks, rate, seed, alpha, bounds)


def simulated_binary_crossover(
    population: AnyArray,
    rate: float,
    seed: _Seed,
    *,
    bounds: _Bounds,
    eta: float = 15.0,
    picks: AnyArray = None,
) -> AnyArray:
    """SBX: the greater `eta` is, the nearer the children's genes are to their parents'. They are clamped."""
    return _recombine("sbx", population, picks, rate, seed, eta, bounds)


def _change(population: AnyArray, in_place: bool, what: str) -> tuple[Place, AnyArray]:
    """The matrix to write: the argument itself, or a copy that `finish` makes an array of."""
    if in_place:
        place = place_of(population)
        return place, checked(place, writable(place, population, what), what, 2)
    place, population = located(population)
    target = place.empty(tuple(checked(place, population, what, 2).shape), place.dtype(population))
    call(place, _native.copy, [population, target])
    return place, target


def _mutate(
    kind: str,
    population: AnyArray,
    rate: float,
    seed: _Seed,
    in_place: bool,
    amount: float,
    bounds: _Bounds | None = None,
) -> AnyArray:
    place, target = _change(population, in_place, "population")
    if kind == "flip" and place.dtype(target) == "bool" and amount != 1:
        raise ValueError(f"a gene of bool has one bit, not {amount}")
    call(
        place,
        _native.mutate,
        [target],
        kind,
        rate,
        amount,
        _bounds(place, target, kind, bounds),
        _draws(seed),
    )
    return population if in_place else place.finish(target)


def flip_mutation(
    population: AnyArray, rate: float, seed: _Seed, *, bits: int = 1, in_place: bool = False
) -> AnyArray:
    """Flips each of the lowest `bits` bits of each gene with the chance `rate`.

    Returns a copy unless `in_place`.
    """
    return _mutate("flip", population, rate, seed, in_place, count(bits, "bits", 32))


def reset_mutation(
    population: AnyArray, rate: float, seed: _Seed, *, bounds: _Bounds, in_place: bool = False
) -> AnyArray:
    """Replaces genes with uniform draws within `bounds`, both included.

    A rate of 1 makes a random population.
    """
    return _mutate("reset", population, rate, seed, in_place, 0, bounds)


def gaussian_mutation(
    population: AnyArray, rate: float, seed: _Seed, *, bounds: _Bounds, sigma: float, in_place: bool = False
) -> AnyArray:
    """Adds normal draws with the standard deviation `sigma` to genes, and clamps those to `bounds`."""
    return _mutate("gaussian", population, rate, seed, in_place, sigma, bounds)


def polynomial_mutation(
    population: AnyArray,
    rate: float,
    seed: _Seed,
    *,
    bounds: _Bounds,
    eta: float = 20.0,
    in_place: bool = False,
) -> AnyArray:
    """Moves genes by Deb's bounded polynomial mutation. The greater `eta` is, the shorter the steps are."""
    return _mutate("polynomial", population, rate, seed, in_place, eta, bounds)


def keep_fittest(
    population: AnyArray,
    fitness: AnyArray,
    k: SupportsIndex,
    children: AnyArray,
    *,
    lowest: bool = False,
    in_place: bool = False,
) -> AnyArray:
    """`children` with its first `k` rows replaced by the `k` fittest of `population`.

    Call it after the mutation.
    """
    place, target = _change(children, in_place, "children")
    population = argument(place, population, "population", 2, [place.dtype(target)])
    fitness = argument(place, fitness, "fitness", 1)
    call(place, _native.keep_fittest, [population, fitness, target], count(k, "k"), bool(lowest))
    return children if in_place else place.finish(target)
