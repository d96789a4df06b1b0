"""`python -m ownbench`."""

from ownbench.cli.main import main

main()
