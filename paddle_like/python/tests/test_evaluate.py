"""`evaluate` against NumPy, which runs the same text."""

import itertools
import math
import random as stdlib_random
import re

import numpy as np
import pytest

import paddle_like as pl

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="it needs NumPy 2.1"),
]

INTEGERS = "uint8 uint16 uint32 uint64 int8 int16 int32 int64".split()
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
NUMBERS = [True, 3, -2, 300, 0.5, -1.25, 2 - 1j]
OPERATORS = "+ - * / // % ** & | ^ << >> == != < <= > >=".split()
OF_TWO = "minimum maximum fmod copysign hypot arctan2 logical_and logical_or logical_xor".split()
EXACT = "sign abs real imag floor ceil trunc rint square isnan isinf isfinite logical_not".split()
ANALYTIC = """sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh
    tanh arcsinh arccosh arctanh cbrt""".split()

NUMPY = {name: getattr(np, name) for name in [*OF_TWO, *EXACT, *ANALYTIC, "where", "max", "min"]}
NUMPY |= {name: lambda a, name=name: np.asarray(a).astype(name) for name in TYPES}
NUMPY["sum"] = lambda a, **keys: np.sum(
    a, dtype="int64" if a.dtype in ("uint8", "uint16", "uint32") else None, **keys
)

# What NumPy takes and we refuse on purpose.
REFUSED = "does not take complex|imaginary part|does not fit"


def sample(random, dtype, shape):
    """Small whole numbers and quarters, whose sums are exact in any order."""
    parts = random.integers(-20, 20, (2, *shape))
    if np.dtype(dtype).kind in "biu":
        return np.asarray(parts[0] % 2 if dtype == "bool" else parts[0]).astype(dtype)
    return np.asarray((parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]) / 4, dtype)


def compare(text, given, evaluate=pl.evaluate, epsilons=8):
    """Returns whether there was a result to compare."""
    try:
        expected = np.asarray(eval(text, NUMPY, given))
    except (TypeError, OverflowError):
        with pytest.raises(pl.Error):
            evaluate(text, **given)
        return False
    except ValueError:  # A GPU cannot refuse a negative power of integers.
        return False
    try:
        found = evaluate(text, **given)
    except pl.Error as error:
        with pytest.raises(pl.Error, match=REFUSED):
            raise error
        return False
    context = f"{text} on {given}"
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), context
    if expected.dtype.kind == "c":
        finite = np.isfinite(expected)
        assert not np.isfinite(found[~finite]).any(), context
        found, expected = found[finite], expected[finite]
    if expected.dtype.kind in "fc" and epsilons:
        eps = float(np.finfo(expected.dtype).eps) * epsilons
        np.testing.assert_allclose(found, expected, rtol=eps, atol=eps / 8, err_msg=context)
    else:
        np.testing.assert_array_equal(found, expected, err_msg=context)
    return True


@pytest.mark.parametrize("form", [f"a {x} b" for x in OPERATORS] + [f"{x}(a, b)" for x in OF_TWO])
def test_every_pair_of_types_and_numbers(form, random):
    arrays = [sample(random, dtype, (40,)) for dtype in TYPES]
    exponents = [abs(a) % 6 if a.dtype.kind in "iu" else a for a in arrays]
    count = 0
    for a, b in itertools.product(
        arrays + NUMBERS, (exponents if "**" in form else arrays) + NUMBERS
    ):
        if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
            # A complex power is exp(b log a), which magnifies the logarithm's rounding by b.
            gain = 1 + np.max(np.abs(b)) if "**" in form and np.iscomplexobj(a * 1.0 + b) else 1
            count += compare(form, {"a": a, "b": b}, epsilons=8 * float(gain))
    assert count > 60


@pytest.mark.parametrize("name", [*EXACT, *ANALYTIC, "-", "+", "~"])
def test_every_function_in_every_type(name, random):
    special = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-4, 6e4]
    count = 0
    for dtype in TYPES:
        a = sample(random, dtype, (200,))
        if a.dtype.kind == "f":
            a[: len(special)] = special
        count += compare(f"{name}(a)", {"a": a})
    assert count >= 6


@pytest.mark.parametrize("device", ["CPU", "REF"])
@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_over_their_whole_range(dtype, device, random):
    def anywhere(dtype):
        limits = np.iinfo(dtype)
        values = random.integers(limits.min, limits.max, 300, dtype, endpoint=True)
        ends = np.array([limits.min, limits.max, limits.max // 2, limits.max // 2 + 1, 0], dtype)
        shifted = values >> random.integers(0, limits.bits, 300).astype(dtype)
        return random.permutation(np.concatenate([values, shifted, np.tile(ends, 40)]))

    given = {"a": anywhere(dtype), "b": anywhere(dtype), "s": anywhere("int64")}
    texts = [f"a {x} b" for x in OPERATORS] + [f"{x}(a, b)" for x in OF_TWO[:3]]
    texts += [f"a {x} {other}" for x in OPERATORS[-6:] for other in ("s", "int8(s)", "-1")]
    texts += [f"{x}(a)" for x in [*TYPES, *EXACT, "max", "min", "sum", "~", "-"]]
    texts += ["s < a", "a >> (b & 63)", f"a ^ {np.iinfo(dtype).max} >> 0", f"{dtype}(a * 0.75)"]

    def evaluate(text, **arrays):
        names = dict.fromkeys(re.findall(r"\b[abs]\b", text))
        return pl.call(f"Map-{device}", *(arrays[name] for name in names), expr=text)

    assert sum(compare(text, given, evaluate, epsilons=0) for text in texts) >= len(texts) - 1


def expression(draw, depth):
    """Only of operations that are correctly rounded, so that every bit must be NumPy's."""
    if depth == 0:
        return draw.choice("abcd")
    x, y, z = (expression(draw, draw.randrange(depth)) for _ in range(3))
    number = draw.choice(["2", "-3", "0.25", "(1 / 3)", "w", "True"])
    operator = draw.choice(["+", "-", "*"] * 4 + [x for x in OPERATORS if x != "**"])
    return draw.choice(
        [f"({x} {operator} {y})"] * 4
        + [
            f"({x} {operator} {number})",
            f"({number} {operator} {x})",
            f"where({x} > {y}, {z}, {x})",
        ]
        + [f"{draw.choice(EXACT + ['sqrt', '-'])}({x})", f"{draw.choice(OF_TWO[:3])}({x}, {y})"]
        + [f"{draw.choice(['bool', 'float16', 'float32', 'float64'])}({x})"]
        + [f"{draw.choice(['max', 'min'])}({x}{draw.choice(['', ', axis=-1, keepdims=True'])})"]
        + [f"sum(int16({draw.choice('abcd')}), axis={draw.choice([0, -1])}, keepdims=True)"]
    )


def view(draw, random, shape):
    """An array that broadcasts to the shape, in any order and direction in memory."""
    own = [draw.choice([n, n, n, 1]) for n in shape[draw.randrange(len(shape)) :]]
    order = draw.sample(range(len(own)), len(own))
    steps = [draw.choice([1, 1, 1, -1, 2]) for _ in own]
    stored = sample(random, draw.choice(TYPES[:-2]), [own[i] * abs(steps[i]) for i in order])
    return stored.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]


def count_random_expressions(seeds, evaluate):
    count = 0
    for seed in seeds:
        draw, random = stdlib_random.Random(seed), np.random.default_rng(seed)
        shape = draw.choice([(1300,), (7, 3), (3, 700), (130, 5), (4, 9, 20), (2, 3, 2, 5)])
        given = {name: view(draw, random, shape) for name in "abcd"} | {"w": draw.choice([7, 1.5])}
        count += compare(expression(draw, 4), given, evaluate, epsilons=0)
    return count


def test_random_expressions_have_numpys_bits():
    assert count_random_expressions(range(800), pl.evaluate) > 480


def test_random_expressions_on_the_gpu(gpu):
    cupy = pytest.importorskip("cupy")

    def placed(a):
        if not isinstance(a, np.ndarray):
            return a
        return cupy.array(np.ascontiguousarray(a.T)).T if a.flags.f_contiguous else cupy.array(a)

    def on_gpu(text, **given):
        return pl.evaluate(text, **{name: placed(a) for name, a in given.items()}).get()

    assert count_random_expressions(range(40), on_gpu) > 20


def test_random_statements_in_place_act_in_order():
    shapes = {"m": (6, 6), "n": (6, 6), "u": (6,), "v": (6, 1), "s": ()}
    for seed in range(400):
        draw, random = stdlib_random.Random(seed), np.random.default_rng(seed)
        ours = {name: sample(random, "int64", shape) for name, shape in shapes.items()}
        theirs = {name: a.copy() for name, a in ours.items()} | {"_t": 1}
        lines = ["_t = 1"]
        while len(lines) < 7:
            target, x, y = (draw.choice([*shapes, "_t"]) for _ in range(3))
            x = draw.choice([x, x, f"sum({x} * u)", f"max({x} + m, axis=0)"])
            value = eval(text := draw.choice([x, f"{x} + {y}", f"{x} * {y}"]), NUMPY, theirs)
            if target == "_t":
                theirs[target] = np.array(value)
            elif np.broadcast_shapes(np.shape(value), shapes[target]) == shapes[target]:
                theirs[target][...] = value
            else:
                continue
            lines.append(f"{target} = {text}")
        assert pl.evaluate("\n".join([*lines, "s += 0"]), **ours) is None
        for name, found in ours.items():
            np.testing.assert_array_equal(found, theirs[name], err_msg=f"{name} of {lines}")


def test_arithmetic_on_numbers_is_pythons():
    x = np.ones(1, "int8")
    for a, operator, b in itertools.product([7, -7, 2.5, -2.5, 1j], OPERATORS, [2, -3, 0.5]):
        text = f"x * ((a {operator} b) * 1.0)"
        try:
            expected = eval(text, {"x": x, "a": a, "b": b})
        except (TypeError, ValueError):
            with pytest.raises(pl.Error):
                pl.evaluate(text, x=x, a=a, b=b)
        else:
            np.testing.assert_allclose(
                pl.evaluate(text, x=x, a=a, b=b), expected, 1e-15, strict=True
            )
    assert pl.evaluate("x * 10**30 * a", x=np.ones(1), a=10**25) == 1e30 * 1e25
    assert pl.evaluate("x + (2**63 - 1)", x=np.int64([0])) == 2**63 - 1
    assert pl.evaluate("a", a=complex(-math.inf, 5e-324)) == complex(-math.inf, 5e-324)


def test_given_names_are_written_and_the_others_returned(library):
    x, p = library.array(np.float32([1, 2])), library.array(np.float32([10, 20]))
    y, total = pl.evaluate(
        "_t = a * p; y = x + _t; total = sum(y) + b", x=x, p=p, a=2, b=np.float64(1)
    )
    assert type(y) is type(x) and type(total) is type(x)
    np.testing.assert_array_equal(library.host(y), np.float32([21, 42]), strict=True)
    np.testing.assert_array_equal(library.host(total), np.array(64.0), strict=True)
    assert library.host(pl.evaluate("x > 1", x=x, unused=p)).tolist() == [False, True]
    if library.name == "jax":
        with pytest.raises(ValueError, match="read-only"):
            pl.evaluate("x += 1", x=x)
        return
    old, rr = pl.evaluate("old = x; x += a * p; rr = sum(abs2(x))", x=x, p=p, a=0.5)
    assert [library.host(a).tolist() for a in (old, x, rr)] == [[1, 2], [6, 12], 180]


def test_inputs_may_be_swapped_or_fields_but_outputs_must_be_arrays():
    records = np.array([(1, 2.5), (3, 4.5)], "u1,f8")
    assert pl.evaluate("a + b", a=records["f1"], b=np.array([1, 2], ">i4")).tolist() == [3.5, 6.5]
    with pytest.raises(TypeError, match="s is assigned, so it must be an array"):
        pl.evaluate("s += 1", s=np.float64(1))


def test_bfloat16_rounds_after_each_step(random):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a, b = random.normal(size=(2, 500)).astype(bfloat16)
    np.testing.assert_array_equal(
        pl.evaluate("a * b + a / b", a=a, b=b), a * b + a / b, strict=True
    )
    assert pl.evaluate("a + b", a=a, b=np.ones(1, "float16")).dtype == "float32"
    assert pl.evaluate("a * 0.1", a=a[::2]).dtype == bfloat16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = x + z", r"column 9: z is read, but is not given\n  y = x \+ z\n {10}\^"),
        ("x += float64(x)", "x is float32, but its value is float64"),
        ("a *= 2", "a is given as a number"),
        ("_given = x; y = x", "_given is given, but"),
        ("y = x * pi", "pi is a constant"),
        ("y = x; y = sum(y)", r"y was float32 \(2\), and cannot become"),
    ],
)
def test_refusals_leave_the_arrays_alone(text, message):
    x = np.float32([1, 2])
    with pytest.raises(pl.Error, match=message):
        pl.evaluate(text, x=x, a=2, _given=x.copy(), pi=x.copy())
    assert x.tolist() == [1, 2]


def test_random_fills_any_librarys_array(library):
    if library.name == "jax":
        pytest.skip("a JAX array cannot be written")
    out = library.array(np.zeros(4, "int64"))
    pl.call("Random", 1, out=out, distribution="integers", seed=0, high=2**32)
    assert library.host(out)[:3].tolist() == [0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
