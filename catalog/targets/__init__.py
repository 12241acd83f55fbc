"""The regions that an answer is wanted on: a layer, `whole`, `by:COLUMN`, a grid or buffers."""
