"""Programs that are sent into the sandbox as source, and never imported here.

They run on the user's Python, 3.8 or later, and start once for each answer, so they import little.
"""
