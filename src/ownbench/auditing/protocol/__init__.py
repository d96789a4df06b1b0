"""How much scores move with the protocol, and how well confidence is placed."""
