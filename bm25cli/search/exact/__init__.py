"""Exact search, as grep: a hit is a line. The index says where to read, and gives the order."""
