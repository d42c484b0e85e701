"""Checks the links of a paper as it is written. It chooses what to ask; every verdict is the kernel's."""
