"""Reading a large report as one section a file. From one run to the next, nearly all have the same bytes."""
