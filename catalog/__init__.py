"""What there is: attribute types, supports, data sets and the files they come from."""
