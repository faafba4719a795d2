"""What the Sampler and the Estimator share."""

from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy
from qiskit.primitives import PrimitiveResult

from .._backends import threads
from .._progress import Watch
from ._backend import Backend
from ._job import Job
from ._runner import Runner, checked

_GROUPS = ("backend_options", "run_options")


class Primitive:
    """`options` is as in Aer: both `backend_options` and `run_options` hold those of `Backend`."""

    def __init__(self, seed: Any, options: Mapping[str, Any] | None, **own: Any) -> None:
        self._names = {*_GROUPS, *own}
        self._seed = seed
        self.options = SimpleNamespace(
            **{group: {} for group in _GROUPS} | own | {**(options or {})}
        )
        self._backend = Backend()
        self._settings()

    @classmethod
    def from_backend(cls, backend: Any, **arguments: Any) -> Any:
        """With the options of one of our back ends, or the noise of any other."""
        made = cls(**arguments)
        made._backend = backend if isinstance(backend, Backend) else Backend.from_backend(backend)
        return made

    @property
    def seed(self) -> Any:
        return self._seed

    def _settings(self) -> dict[str, Any]:
        for name in vars(self.options).keys() - self._names:
            raise AttributeError(f"the option {name} is not supported")
        given = {**self.options.backend_options, **self.options.run_options}
        return checked({**self._backend.options, **given})

    def _submit(self, pubs: Sequence[Any], run: Callable[[Runner, Any, Any], Any]) -> Job:
        """`run` gets each pub, and the job's random generator."""
        settings = self._settings()
        seed = settings["seed_simulator"] if self._seed is None else self._seed

        def work(job: str) -> Any:
            runner, rng = Runner(settings), numpy.random.default_rng(seed)
            results = []
            with threads(settings["max_parallel_threads"]), Watch(len(pubs)) as watch:
                for pub in pubs:
                    results.append(run(runner, pub, rng))
                    watch.advance()
            return PrimitiveResult(results, metadata={"version": 2})

        return Job(None, work)


def values_of(pub: Any) -> Any:
    """A row for each set of the parameters, in the circuit's order."""
    given = pub.parameter_values
    values = given.as_array(pub.circuit.parameters).reshape(given.size, given.num_parameters)
    if not numpy.isfinite(values).all():
        name = pub.circuit.parameters[int(numpy.nonzero(~numpy.isfinite(values))[1][0])].name
        raise ValueError(f"a value of the parameter {name} is not finite")
    return values
