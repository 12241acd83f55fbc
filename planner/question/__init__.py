"""From what the user typed to a typed goal on a target."""
