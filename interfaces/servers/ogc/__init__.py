"""OGC API Processes, as plug-ins of pygeoapi."""
