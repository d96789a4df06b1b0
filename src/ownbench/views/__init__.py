"""Terminal, HTML, JSON and table views of the same results."""
