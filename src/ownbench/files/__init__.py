"""The one reader, the one writer, and the shapes that ownbench reads from them."""
