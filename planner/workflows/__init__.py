"""Plans saved as JSON."""
