"""Predicting a field from point samples: functions on arrays, in metres on a plane. Nothing here reads a file."""
