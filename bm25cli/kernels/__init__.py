"""The hot loops: plain Python that Cython compiles with the types in each .pxd."""
