"""What the tests and the measurements share. It imports neither of them."""
