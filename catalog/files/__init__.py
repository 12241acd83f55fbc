"""Everything between users' files and data frames: opening, joining a table to a layer, and writing."""

from .datafile import DataFile
from .join import Join, RegionInParts, join_rows
from .keys import key_text
from .opening import find_files, open_file
from .whole import whole_file
from .writing import check_output, write_result

__all__ = [
    "DataFile",
    "Join",
    "RegionInParts",
    "check_output",
    "find_files",
    "join_rows",
    "key_text",
    "open_file",
    "whole_file",
    "write_result",
]
