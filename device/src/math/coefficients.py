"""Fits the polynomials of the maths library: python3 coefficients.py > coefficients.rs && cargo fmt

Needs mpmath. Each fit is a weighted least-squares problem on Chebyshev points, which Lawson's reweighting
moves towards the least maximum error. The coefficients are rounded one at a time from the lowest power, and
the rest are fitted again each time, so that they make up for the rounding.
"""

import struct
from collections.abc import Callable

from mpmath import atanh, cos, erf, erfc, exp, fdot, log, lu_solve, matrix, mp, mpf, pi, sin, sqrt, tan, tanh

mp.dps = 80
POINTS = 200
Curve = Callable[[mpf], mpf]


def rounded(value: mpf, kind: str) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0] if kind == "f32" else value)


def literal(value: float, kind: str) -> str:
    texts = (repr(float(f"{value:.{digits}g}")) for digits in range(1, 18))
    return next(text for text in texts if rounded(float(text), kind) == value)


def fit(
    name: str, kind: str, terms: int, low: mpf, high: mpf, target: Curve, weight: Curve, meaning: str
) -> None:
    """Prints P, for which |P - target| * weight is least between low and high."""
    low, high = mpf(low), mpf(high)
    xs = [(low + high) / 2 + (high - low) / 2 * cos(pi * (i + 0.5) / POINTS) for i in range(POINTS)]
    columns = [[weight(x) * x**power for x in xs] for power in range(terms)]
    rest = [weight(x) * target(x) for x in xs]
    emphasis = [mpf(1)] * POINTS
    found: list[float] = []
    while columns:
        for _ in range(1 if found else 8):
            stressed = [[e * value for e, value in zip(emphasis, column, strict=True)] for column in columns]
            normal = matrix([[fdot(a, b) for b in columns] for a in stressed])
            best = list(lu_solve(normal, [fdot(a, rest) for a in stressed]))
            if not found:
                errors = [abs(fdot(best, row) - value) for value, *row in zip(rest, *columns, strict=True)]
                emphasis = [e * error / max(errors) for e, error in zip(emphasis, errors, strict=True)]
        found.append(rounded(best[0], kind))
        rest = [value - found[-1] * term for value, term in zip(rest, columns.pop(0), strict=True)]
    print(f"\n/// {meaning} The error is 2^{float(log(max(map(abs, rest)), 2)):.1f}.")
    print(f"pub const {name}: [{kind}; {terms}] = [{', '.join(literal(c, kind) for c in found)}];")


def erfcx(x: mpf) -> mpf:
    return exp(x * x) * erfc(x)


print("//! Polynomials, from the lowest power up, and the bits of 2/π. `coefficients.py` writes this file.")
print("//!")
print(
    "//! Each error is the greatest that the polynomial causes in exact arithmetic, relative to the result."
)
print('\n#![allow(clippy::approx_constant, reason = "a fitted number may lie near a known one")]')

# fmt: off
half = log(2) / 2 * 1.001
fit("EXP", "f32", 5, -half, half, lambda r: (exp(r) - 1 - r) / r**2, lambda r: r**2 / exp(r),
    "exp(r) = 1 + r + r² P(r), for |r| ≤ ln(2) / 2.")
fit("EXP2", "f32", 6, -0.5, 0.5, lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r,
    "2^r = 1 + r P(r), for |r| ≤ 1/2.")
fit("LN", "f32", 9, -1 / 3, 1 / 3, lambda f: (log(1 + f) - f) / f**2, lambda f: f**2 / abs(log(1 + f)),
    "ln(1 + f) = f + f² P(f), for |f| ≤ 1/3.")
fit("LOG2", "f32", 10, -1 / 3, 1 / 3, lambda f: log(1 + f, 2) / f - rounded(1 / log(2), "f32"),
    lambda f: f / log(1 + f, 2), "log2(1 + f) = f LOG2_E + f P(f), for |f| ≤ 1/3.")

# The rounding of x * 2/π can choose the second nearest multiple of π/2.
eighth = (pi / 4 + 0.005) ** 2
fit("SIN", "f32", 3, 0, eighth, lambda s: (sin(sqrt(s)) / sqrt(s) - 1) / s, lambda s: s**1.5 / sin(sqrt(s)),
    "sin(r) = r + r³ P(r²), for |r| ≤ π/4.")
fit("COS", "f32", 4, 0, eighth, lambda s: (cos(sqrt(s)) - 1) / s, lambda s: s / cos(sqrt(s)),
    "cos(r) = 1 + r² P(r²), for |r| ≤ π/4.")
fit("TAN", "f32", 7, 0, eighth, lambda s: (tan(sqrt(s)) / sqrt(s) - 1) / s, lambda s: s**1.5 / tan(sqrt(s)),
    "tan(r) = r + r³ P(r²), for |r| ≤ π/4.")
fit("TANH", "f32", 5, 0, 0.625**2, lambda s: (tanh(sqrt(s)) / sqrt(s) - 1) / s,
    lambda s: s**1.5 / tanh(sqrt(s)), "tanh(x) = x + x³ P(x²), for |x| ≤ 5/8.")
fit("ERF_NEAR", "f32", 7, 0, 1, lambda s: erf(sqrt(s)) / sqrt(s) - 1, lambda s: sqrt(s) / erf(sqrt(s)),
    "erf(x) = x + x P(x²), for |x| ≤ 1.")
fit("ERF_FAR", "f32", 7, 0, 3, lambda t: log(erfc(1 + t), 2), lambda t: log(2) * erfc(1 + t) / erf(1 + t),
    "erf(1 + t) = 1 - 2^P(t), for 0 ≤ t ≤ 3.")

for kind, exp_terms, atanh_terms, erfcx_terms in ("f32", 5, 3, 13), ("f64", 10, 7, 25):
    suffix = kind.upper()
    fit(f"EXP_TAIL_{suffix}", kind, exp_terms, -half, half, lambda r: (exp(r) - 1 - r - r * r / 2) / r**3,
        lambda r: r**3 / (exp(r) - 1), "exp(r) - 1 = r + r² / 2 + r³ P(r), for |r| ≤ ln(2) / 2.")
    fit(f"ATANH_TAIL_{suffix}", kind, atanh_terms, 0, 0.1716**2,
        lambda s: (atanh(sqrt(s)) / sqrt(s) - 1 - s / 3) / s**2, lambda s: s**2,
        "atanh(q) = q + q³ / 3 + q⁵ P(q²), for |q| ≤ 0.1716.")
    fit(f"ERFCX_{suffix}", kind, erfcx_terms, -1, 1,
        lambda q: (1 + 8 * (1 + q) / (1 - q)) * erfcx(4 * (1 + q) / (1 - q)) - 1, lambda q: 1,
        "(1 + 2x) exp(x²) erfc(x) = 1 + P((x - 4) / (x + 4)), for x ≥ 0.")

fit("SIN_F64", "f64", 6, 0, 0.7855**2, lambda s: (sin(sqrt(s)) / sqrt(s) - 1) / s,
    lambda s: s**1.5 / sin(sqrt(s)), "sin(r) = r + r³ P(r²), for |r| ≤ π/4.")
fit("COS_F64", "f64", 6, 0, 0.7855**2, lambda s: (cos(sqrt(s)) - 1 + s / 2) / s**2,
    lambda s: s**2 / cos(sqrt(s)), "cos(r) = 1 - r² / 2 + r⁴ P(r²), for |r| ≤ π/4.")
# fmt: on

with mp.workprec(1300):
    words = (f"0x{int(2 / pi * 2**1161) >> 64 * i & 2**64 - 1:019_x}" for i in range(19))
    print("\n/// 2/π times 2^1161, from the lowest word up.")
    print(f"pub static TWO_OVER_PI: [u64; 19] = [{', '.join(words)}];")
