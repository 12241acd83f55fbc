"""A hue for each class at any lightness. They are set in Oklab, where equal lightness looks equal."""

from __future__ import annotations

import numpy as np

_ANGLES = (245, 90, 20, 148, 295, 195, 345, 55, 120)
_STRENGTHS = (0.6, 0.3, 0.62, 0.95, 0.85, 0.35, 0.4, 0.5, 0.7)
_TO_CONES = np.array([[1, 0.3963378, 0.2158038], [1, -0.1055613, -0.0638542], [1, -0.0894842, -1.2914855]])
_TO_RGB = np.array(
    [[4.0767417, -3.3077116, 0.2309699], [-1.2684380, 2.6097574, -0.3413194], [-0.0041961, -0.7034186, 1.7076147]]
)


def hues(count: int, strength: float | None = None) -> list[str]:
    """A strength of 0 is nearly white, and 1 is dark. Without one the classes differ in it too, which helps the eye."""
    level = np.resize(_STRENGTHS if strength is None else strength, count)
    angles = np.radians(_ANGLES[:count] if count <= len(_ANGLES) else np.arange(count) * 137.5)
    lightness, chroma = 0.95 - 0.45 * level, np.minimum(0.025 + 0.2 * level, 0.14)
    oklab = np.array([lightness, chroma * np.cos(angles), chroma * np.sin(angles)])
    light = np.clip(_TO_RGB @ (_TO_CONES @ oklab) ** 3, 0, 1).T
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ["#" + bytes(np.round(255 * each).astype(np.uint8)).hex() for each in srgb]
