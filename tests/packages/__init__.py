"""The packages, installed as their users install them. `make test-packages` builds them first."""
