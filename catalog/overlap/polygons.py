"""A layer of polygons, checked and prepared once however many overlays use it."""

from functools import cached_property

import numpy as np
import shapely


class Polygons:
    """Polygons and multipolygons in one plane. They may be None, empty, invalid or 3D."""

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes = np.array(shapes, dtype=object)
        self.repaired = np.flatnonzero(shapely.is_geometry(self.shapes) & ~shapely.is_valid(self.shapes))
        self.shapes[self.repaired] = shapely.make_valid(
            self.shapes[self.repaired], method="structure", keep_collapsed=False
        )
        self.areas = np.nan_to_num(shapely.area(self.shapes))
        self.bounds = shapely.bounds(self.shapes)

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)
