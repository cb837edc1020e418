"""Two models with validation, for the admin that the bed of real applications plays chores in."""
