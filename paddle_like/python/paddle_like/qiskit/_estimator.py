"""Qiskit's Estimator."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy
from qiskit.primitives import BaseEstimatorV2, DataBin, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPub

from .._backends import draw_seed
from .._observables import observables_of
from .._progress import Watch
from ._job import Job
from ._primitive import Primitive, values_of
from ._runner import Part, Runner, bound, read_unbound

#: One call finds every observable for every set of parameters, unless it finds so many times more
#: values than the broadcast asks for.
_MAX_SURPLUS = 16


class Estimator(Primitive, BaseEstimatorV2):
    """StatevectorEstimator's arguments, and Aer's `options`.

    The precision is the standard deviation of a normal error that is added to each value.
    """

    def __init__(
        self,
        *,
        default_precision: float = 0.0,
        seed: numpy.random.Generator | int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(seed, options, default_precision=default_precision)

    @property
    def default_precision(self) -> float:
        return float(self.options.default_precision)

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> Job:
        precision = self.options.default_precision if precision is None else precision
        return self._submit([EstimatorPub.coerce(pub, precision) for pub in pubs], _result_of)


def _measures_last(circuit: Any) -> bool:
    last = (each for each in reversed(circuit.data) if each.name not in ("barrier", "delay"))
    return any(each.name == "measure" for each in itertools.islice(last, 1))


def _result_of(runner: Runner, pub: Any, rng: numpy.random.Generator) -> Any:
    if _measures_last(pub.circuit):
        raise ValueError("an Estimator's circuit must not end in measurements; remove them")
    values = values_of(pub)
    observables = observables_of([*pub.observables.sparse_observables_array().flat], None)
    sets, chosen = numpy.broadcast_arrays(
        numpy.arange(len(values)).reshape(pub.parameter_values.shape),
        numpy.arange(len(observables)).reshape(pub.observables.shape),
    )
    evs, stds = numpy.zeros(pub.shape), numpy.zeros(pub.shape)
    if len(values) * len(observables) > _MAX_SURPLUS * evs.size:
        for at, observable in enumerate(observables):
            own = chosen == at
            found = _estimate(runner, pub.circuit, values[sets[own]], [observable], rng)
            evs[own], stds[own] = found[:, :, 0]
    elif evs.size:
        found = _estimate(runner, pub.circuit, values, observables, rng)
        evs[...], stds[...] = found[:, sets, chosen]
    if pub.precision:
        evs[...] = rng.normal(evs, pub.precision)
    metadata = {"target_precision": pub.precision, "circuit_metadata": pub.circuit.metadata}
    return PubResult(DataBin(evs=evs, stds=stds, shape=pub.shape), metadata=metadata)


def _estimate(runner: Runner, circuit: Any, values: Any, observables: Any, rng: Any) -> Any:
    """Values and standard errors, as (2, sets of parameters, observables)."""
    found = numpy.zeros((2, len(values), len(observables)))
    if len(values) == 1:
        circuit, values = bound(circuit, values[0]), values[:, :0]
    reader = read_unbound(runner, Part(circuit, collapses=True))
    if reader is not None and (compiled := runner.compile(reader, observables)) is not None:
        found[0] = compiled.expectation(values)
    elif len(values) == 1:
        result = runner.average(Part(circuit, collapses=True), observables, draw_seed(rng))
        found[:, 0] = result.expectations, result.errors
    else:
        with Watch(len(values)) as watch:
            for at in range(len(values)):
                found[:, [at]] = _estimate(runner, circuit, values[[at]], observables, rng)
                watch.advance()
    return found
