"""Writes the table that the f64 functions are tested against: python3 reference.py 40 > reference.txt

Needs mpmath. The argument is the number of lines for each function. A line holds the function's name, two
arguments, the float nearest to the exact result, and what that float lacks, in units of its last place.
"""

import math
import random
import sys

import mpmath as mp

mp.mp.prec = 160


def uniform(low, high):
    return lambda: random.uniform(low, high)


def sizes(low, high):
    return lambda: random.uniform(1, 2) * 2.0 ** random.randint(low, high)


def signed(draw):
    return lambda: draw() * random.choice([-1, 1])


def near_one():
    return 1 + signed(sizes(-52, -2))()


def near_quarter_turn():
    return float(round(sizes(0, 40)()) * mp.pi / 2)


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x)


def erfcinv(y):
    if y > 0.01:
        return mp.erfinv(1 - y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x) / y), mp.sqrt(-mp.log(y)))


ANY, SMALL = sizes(-1074, 1022), signed(sizes(-60, 0))
LOGARITHM = [ANY, near_one, uniform(0.3, 4)]
ANGLE = [SMALL, uniform(-10, 10), signed(sizes(0, 1022)), near_quarter_turn]
GROWTH = [SMALL, uniform(-2, 2), uniform(-45, 45), uniform(-745, 711)]
UNIT = [SMALL, uniform(-1, 1), signed(near_one)]
ONE_ARGUMENT = {
    "rsqrt": (lambda x: 1 / mp.sqrt(x), LOGARITHM),
    "cbrt": (mp.cbrt, LOGARITHM),
    "exp": (mp.exp, GROWTH),
    "exp2": (lambda x: 2**x, [SMALL, uniform(-2, 2), uniform(-1075, 1024)]),
    "exp_m1": (mp.expm1, GROWTH),
    "ln": (mp.log, LOGARITHM),
    "log2": (lambda x: mp.log(x, 2), LOGARITHM),
    "log10": (mp.log10, LOGARITHM),
    "ln_1p": (mp.log1p, [*UNIT, ANY, sizes(0, 60)]),
    "sin": (mp.sin, ANGLE),
    "cos": (mp.cos, ANGLE),
    "tan": (mp.tan, ANGLE),
    "sin_cos.0": (mp.sin, ANGLE),
    "sin_cos.1": (mp.cos, ANGLE),
    "asin": (mp.asin, UNIT),
    "acos": (mp.acos, UNIT),
    "atan": (mp.atan, [signed(sizes(-60, 60)), uniform(-4, 4)]),
    "sinh": (mp.sinh, GROWTH),
    "cosh": (mp.cosh, GROWTH),
    "tanh": (mp.tanh, GROWTH),
    "asinh": (mp.asinh, [ANY, signed(sizes(-35, 35)), uniform(-2, 2)]),
    "acosh": (mp.acosh, [*LOGARITHM, sizes(0, 35)]),
    "atanh": (mp.atanh, UNIT),
    "erf": (mp.erf, [SMALL, uniform(-1.5, 1.5), uniform(-6, 6)]),
    "erfc": (mp.erfc, [SMALL, uniform(-2, 2), uniform(0, 6), uniform(-6, 27.3)]),
    "sinpi": (mp.sinpi, [SMALL, uniform(-3, 3), signed(sizes(0, 51))]),
    "cospi": (mp.cospi, [SMALL, uniform(-3, 3), signed(sizes(0, 51))]),
    "rcbrt": (lambda x: 1 / mp.cbrt(x), LOGARITHM),
    "erfcx": (erfcx, [SMALL, uniform(-2, 2), uniform(-26, 30), sizes(0, 40)]),
    "erfinv": (mp.erfinv, [signed(sizes(-60, -1)), uniform(-1, 1), lambda: 1 - sizes(-53, -2)()]),
    "erfcinv": (erfcinv, [uniform(0, 2), sizes(-1074, -1), near_one]),
    "norm_cdf": (mp.ncdf, [SMALL, uniform(-3, 3), uniform(-38, 9)]),
    "inv_norm_cdf": (lambda p: -mp.sqrt(2) * erfcinv(2 * p), [uniform(0, 1), sizes(-1074, -2)]),
}


def power(x):
    """An exponent that keeps the power of x finite."""
    return random.uniform(-1074, 1023) / (math.log2(abs(x)) or 1)


TWO_ARGUMENTS = {
    "hypot": (mp.hypot, [ANY, uniform(-4, 4)], lambda x: x * signed(sizes(-4, 0))()),
    "atan2": (mp.atan2, [signed(ANY), uniform(-4, 4)], lambda x: x * signed(sizes(-4, 4))()),
    "log": (mp.log, LOGARITHM, lambda x: random.choice(LOGARITHM)()),
    "powf": (mp.power, [*LOGARITHM, uniform(0.7, 1.42)], power),
    "powi": (
        mp.power,
        [signed(sizes(-40, 40)), uniform(-2, 2), near_one],
        lambda x: random.choice([random.randint(-33, 33), int(max(-(2**31), min(power(x), 2**31 - 1)))]),
    ),
}

random.seed(1)
functions = {name: (lambda x, y, f=f: f(x), draws, lambda x: 0) for name, (f, draws) in ONE_ARGUMENT.items()}
for name, (function, draws, second) in (functions | TWO_ARGUMENTS).items():
    written = 0
    while written < int(sys.argv[1]):
        x = random.choice(draws)()
        y = second(x)
        exact = function(mp.mpf(x), mp.mpf(y))
        if isinstance(exact, mp.mpf) and abs(exact) < sys.float_info.max and math.isfinite(y):
            nearest = float(exact)
            print(name, x, y, nearest, f"{float((exact - nearest) / math.ulp(nearest)):.2f}")
            written += 1
