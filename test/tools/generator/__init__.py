"""Random C and C++ programs, and the means to check and shrink them. See docs/testing.md."""
