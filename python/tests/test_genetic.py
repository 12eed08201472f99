"""The genetic operators.

The Rust tests check their distributions, and these that each option reaches them.
"""

import numpy as np
import pytest

from warpline import genetic

BOUNDS = (-5.0, 5.0)
PARENTS = np.tile([[-1.0], [1.0]], (500, 20))


def test_given_cuts_and_picks(place):
    population = place.array([[1] * 3, [2] * 3, [3] * 3], "uint8")
    place.check(genetic.one_point_crossover(population, cuts=[1]), [[1, 2, 2], [2, 1, 1], [3, 3, 3]], "uint8")
    place.check(
        genetic.one_point_crossover(population, picks=[2, 0], cuts=[2]), [[3, 3, 1], [1, 1, 3]], "uint8"
    )
    with pytest.raises(ValueError, match="position 1"):
        genetic.uniform_crossover(population, 1, 0, picks=[0, 3])


@pytest.mark.parametrize(
    ("cross", "most_switches"),
    [(genetic.one_point_crossover, 1), (genetic.two_point_crossover, 2), (genetic.uniform_crossover, None)],
)
def test_exchanging_crossovers(place, cross, most_switches):
    children = place.host(cross(place.array(PARENTS), 0.5, 1))
    assert (children[::2] == -children[1::2]).all()
    assert 0.4 < (children == PARENTS).all(1).mean() < 0.6
    switches = np.count_nonzero(np.diff(children), axis=1).max()
    assert switches == most_switches if most_switches else switches > 10


def test_mixing_crossovers(place):
    blend = place.host(genetic.blend_crossover(place.array(PARENTS), 1, 1, bounds=(-1.25, 5), alpha=0.25))
    assert blend.min() == -1.25 and 1.49 < blend.max() <= 1.5
    sbx = place.host(genetic.simulated_binary_crossover(place.array(PARENTS), 1, 1, bounds=BOUNDS, eta=9))
    assert np.abs(np.log(np.abs(sbx))).mean() == pytest.approx(1 / 10, 0.05)


def test_mutations(place):
    zeros = place.array(np.zeros((200, 100)))
    normal = place.host(genetic.gaussian_mutation(zeros, 0.5, 1, bounds=BOUNDS, sigma=0.25))
    assert ((normal != 0).mean(), normal[normal != 0].std()) == pytest.approx((0.5, 0.25), 0.05)
    steps = place.host(genetic.polynomial_mutation(zeros, 1, 1, bounds=BOUNDS, eta=18))
    assert np.abs(steps).mean() == pytest.approx(10 / 20, 0.05)
    small = place.array(np.zeros((200, 100), "int8"))
    assert np.unique(place.host(genetic.reset_mutation(small, 1, 1, bounds=(-2, 1)))).tolist() == [
        -2,
        -1,
        0,
        1,
    ]
    assert np.unique(place.host(genetic.flip_mutation(small, 0.5, 1, bits=2))).tolist() == [0, 1, 2, 3]


def test_a_mutation_in_place(place):
    population = place.array(np.zeros((2, 2), "uint8"))
    if place.library == "jax":
        with pytest.raises(TypeError, match="in place"):
            genetic.flip_mutation(population, 1, 0, in_place=True)
        return
    assert genetic.flip_mutation(population, 1, 0, in_place=True) is population
    place.check(genetic.flip_mutation(population, 0, 0), np.ones((2, 2), "uint8"))


def test_autograd_sees_a_change_in_place():
    torch = pytest.importorskip("torch")
    genes = torch.ones(1, 2)
    product = (genes * torch.ones(2, requires_grad=True)).sum()
    genetic.reset_mutation(genes, 1, 0, bounds=BOUNDS, in_place=True)
    with pytest.raises(RuntimeError, match="inplace"):
        product.backward()


def test_selection_and_elitism(place):
    fitness, population = place.array([0.5, 9, np.nan, -1]), place.array([[0], [1], [2], [3]])
    place.check(genetic.tournament(fitness, 99, 1), [1] * 4)
    place.check(genetic.tournament(fitness, 99, 1, winners=2, lowest=True), [3] * 2)
    place.check(genetic.keep_fittest(population, fitness, 2, place.array([[7]] * 3)), [[1], [0], [7]])
    place.check(genetic.keep_fittest(population, fitness, 1, population, lowest=True), [[3], [1], [2], [3]])


def test_a_seed_gives_the_same_bits_everywhere(place):
    def breed(array, seed):
        population = genetic.reset_mutation(array(np.zeros((9, 7), "float32")), 1, seed, bounds=BOUNDS)
        picks = genetic.tournament(array(np.arange(9)), 2, seed)
        children = genetic.blend_crossover(population, 0.9, seed, bounds=BOUNDS, picks=picks)
        return genetic.gaussian_mutation(children, 0.2, seed, bounds=BOUNDS, sigma=1)

    place.check(breed(place.array, 5), breed(np.array, (5, 0)))
    assert (breed(np.array, (5, 1)) != breed(np.array, 5)).all()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: genetic.uniform_crossover(PARENTS, 2, 0), ValueError, "rate"),
        (lambda: genetic.uniform_crossover(PARENTS, 1, -1), ValueError, "seed is -1"),
        (lambda: genetic.uniform_crossover(PARENTS[0], 1, 0), ValueError, "ndim 2"),
        (lambda: genetic.one_point_crossover(PARENTS), TypeError, "seed, or cuts"),
        (lambda: genetic.blend_crossover([[1], [2]], 1, 0, bounds=BOUNDS), TypeError, "float32"),
        (lambda: genetic.reset_mutation(PARENTS, 1, 0, bounds=(1, 0)), ValueError, "empty"),
        (lambda: genetic.reset_mutation(PARENTS, 1, 0, bounds=None), ValueError, "bounds is None"),
        (lambda: genetic.reset_mutation([[1]], 1, 0, bounds=(0, 0.5)), ValueError, "cannot hold"),
        (lambda: genetic.reset_mutation(PARENTS, 1, 0, bounds=[(0, 1), (2, 3)]), TypeError, "single numbers"),
        (lambda: genetic.flip_mutation([[True]], 1, 0, bits=2), ValueError, "one bit"),
        (
            lambda: genetic.keep_fittest(PARENTS, PARENTS[:, 0], 1, PARENTS, in_place=True),
            ValueError,
            "shares memory",
        ),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
