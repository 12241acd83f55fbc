"""Goals whose layers are points or rasters. Importing this declares their operations.

The declaring modules are imported at every start, so they leave all work to the site that they are given.
"""

from . import analyses, predictions, readers, terrain  # noqa: F401
