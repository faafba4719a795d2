"""A compiled circuit inside PyTorch's autograd, and inside torch.func's grad and vmap."""

import importlib
from typing import Any

from ._compiled import Calls
from ._core import Method

torch: Any = importlib.import_module("torch")

_REFUSALS = {
    Method.BACKWARD: "a compiled circuit has no second derivative",
    Method.VALUE_AND_GRAD: "value_and_grad has no derivative; differentiate expectation instead",
    Method.UNITARY: "unitary has no derivative; differentiate state on a batch of initial states",
}


class _Call(torch.autograd.Function):  # type: ignore[misc]
    """Any method. The backward pass is one too, so that its own derivative is refused, not zero."""

    @staticmethod
    def forward(calls: Calls, method: Method, options: dict[str, Any], *inputs: Any) -> Any:
        return tuple(calls.engine.run(calls.library, method, inputs, **options))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.calls, ctx.method, _, theta, initial, _ = inputs
        ctx.save_for_backward(theta, initial)

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> Any:
        if ctx.method in _REFUSALS:
            raise RuntimeError(_REFUSALS[ctx.method])
        theta, initial = ctx.saved_tensors
        options = {"count": 2 if ctx.needs_input_grad[4] else 1}
        found = _Call.apply(ctx.calls, Method.BACKWARD, options, theta, initial, cotangents[0])
        gradients = [
            gradient.sum_to_size(given.shape).to(given.dtype)
            for gradient, given in zip(found, (theta, initial), strict=False)
        ]
        return None, None, None, *gradients, *[None] * (3 - len(gradients))

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        raise RuntimeError("a compiled circuit has derivatives in reverse mode only")

    @staticmethod
    def vmap(info: Any, dims: tuple[int | None, ...], *arguments: Any) -> Any:
        """The mapped dimension becomes the first of the batch."""
        mapped = [
            x if x is None else x[None] if dim is None else x.movedim(dim, 0)
            for x, dim in zip(arguments[3:], dims[3:], strict=True)
        ]
        rank = max(x.ndim for x in mapped if x is not None)
        aligned = [x if x is None else x[(slice(None), *[None] * (rank - x.ndim))] for x in mapped]
        results = _Call.apply(*arguments[:3], *aligned)
        return results, (0,) * len(results)


class TorchCalls(Calls):
    def readable(self, given: Any, is_state: bool, like: Any) -> Any:
        if torch.is_tensor(given) and given.dtype.itemsize < 4:
            given = given.float()
        given = super().readable(given, is_state, like)
        return given if torch.is_tensor(given) else torch.tensor(given.copy(), device=like.device)

    def stack(self, columns: list[Any]) -> Any:
        device = next(column.device for column in columns if torch.is_tensor(column))
        tensors = [x if torch.is_tensor(x) else torch.tensor(x.copy()) for x in columns]
        return torch.stack(
            torch.broadcast_tensors(*(x.to(device, torch.float64) for x in tensors)), -1
        )

    def call(self, method: Method, theta: Any, initial: Any, shots: int, seed: int | None) -> Any:
        return _Call.apply(self, method, {"shots": shots, "seed": seed}, theta, initial, None)
