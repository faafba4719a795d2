"""PennyLane's device, which `qml.device("paddle_like.qubit")` makes."""

from ._device import Device

__all__ = ["Device"]
