"""A job that runs in the caller's thread, where Ctrl-C and a notebook's progress bar reach it."""

import uuid
from collections.abc import Callable
from typing import Any

from qiskit.exceptions import QiskitError
from qiskit.primitives import BasePrimitiveJob
from qiskit.providers import JobError, JobStatus, JobV1

from .._core import Error


class Job(JobV1, BasePrimitiveJob):
    """It is over once it is made. As with any of Qiskit's jobs, it is `result` that raises."""

    _async = False

    def __init__(self, backend: Any, work: Callable[[str], Any]) -> None:
        JobV1.__init__(self, backend, str(uuid.uuid4()))
        self._error: Exception | None = None
        try:
            self._result = work(self.job_id())
        except (Error, ValueError, MemoryError) as cause:
            self._error = QiskitError(str(cause))
            self._error.__cause__ = cause
        except QiskitError as error:
            self._error = error

    def result(self, timeout: float | None = None) -> Any:
        if self._error is not None:
            raise self._error
        return self._result

    def status(self) -> Any:
        return JobStatus.DONE if self._error is None else JobStatus.ERROR

    def submit(self) -> None:
        raise JobError("the job has run already")

    def cancel(self) -> bool:
        return False
