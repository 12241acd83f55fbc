"""GeoJSON, with checks for what GDAL would pass over or fetch from elsewhere."""

from __future__ import annotations

import json
import re
from pathlib import Path

import pyarrow as pa
import pyogrio

from ..refusal import Refusal
from .datafile import METADATA_KEY, Stored, damaged
from .vector import GdalFile, quietly


class GeoJson(GdalFile):
    """Nothing can be known of GeoJSON without parsing all of it, so it is parsed once and kept."""

    def __init__(self, path: Path, file: Stored) -> None:
        content = file.read_bytes()
        super().__init__(path, content, None)
        text = content.decode("utf-8-sig")
        if not _is_geojson(text):
            raise damaged(file, "it is not GeoJSON")
        named = _crs_names(file, text)
        with quietly():
            info, self._whole = pyogrio.read_arrow(content, DATE_AS_STRING="YES")
        self._describe(info, self._whole.schema)
        self.rows = self._whole.num_rows
        if named and self.crs and self.crs.equals(4326, ignore_axis_order=True):
            self._check_crs(named[0])
        if self._whole.columns[-1].null_count or text.count('"geometry"') != self.rows:
            self._check_features(json.loads(text).get("features") or [])
        if stored := re.search(rf'"{METADATA_KEY}":\s*(?=")', text[: max(text.find('"features":'), 0)]):
            self.metadata[METADATA_KEY] = json.JSONDecoder().raw_decode(text, stored.end())[0]

    def _check_crs(self, name: object) -> None:
        """GDAL takes a CRS that it does not know for longitude and latitude."""
        if not re.search(r"\b4326\b|(CRS|WGS)[\W_]*(19)?84\W*$", str(name), re.IGNORECASE):
            self.crs = None
            self.notes.append(f"{self.name} names a CRS that is not known: `{str(name)[:60]}`.")

    def _check_features(self, features: list[object]) -> None:
        """GDAL passes over a malformed feature or geometry without a word."""
        absent = self._whole.columns[-1].is_null().to_pylist()
        for row, feature in enumerate(features):
            if not isinstance(feature, dict) or (len(features) != self.rows and feature.get("type") != "Feature"):
                raise damaged(self.path, f'feature {row + 1} does not have the type "Feature"')
            shape = feature.get("geometry")
            if len(features) == self.rows and absent[row] and isinstance(shape, dict) and shape.get("coordinates"):
                raise damaged(self.path, f"the geometry of feature {row + 1} is malformed")

    def _table(self, columns: list[str], geometry: bool) -> pa.Table:
        positions = [self.columns.index(name) for name in columns]
        return self._whole.select([*positions, self._whole.num_columns - 1] if geometry else positions)


def _is_geojson(text: str) -> bool:
    """GDAL picks its driver by content, and two of its formats name other files to open."""
    names_other_files = re.search("<OGRVRTDataSource|gdal_streamed_alg", text[:2000], re.IGNORECASE)
    has_shapes = re.match(r"\s*\{", text) and re.search(r'"(coordinates|features|arcs)"\s*:', text)
    return bool(has_shapes and not names_other_files)


def _crs_names(file: Stored, text: str) -> list[object]:
    """The names in `crs` members. The 2008 format also let one be a link, which GDAL would fetch."""
    names = []
    for member in re.finditer(r'"crs"\s*:\s*(?=\{)', text, re.IGNORECASE):
        crs = json.JSONDecoder().raw_decode(text, member.end())[0]
        if any(key.lower() == "type" and str(kind).lower().startswith(("link", "url")) for key, kind in crs.items()):
            fixes = ['Remove its "crs" member, and name the CRS with --crs.']
            raise Refusal("not-local", f"{file} gives its CRS as a link, which Tensity does not follow.", fixes)
        if crs.get("type") == "name" and isinstance(crs.get("properties"), dict):
            names.append(crs["properties"].get("name"))
    return names
