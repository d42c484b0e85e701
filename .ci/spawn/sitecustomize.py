"""With this folder on PYTHONPATH, every Python process starts its workers as macOS and Windows do."""

import multiprocessing

multiprocessing.set_start_method("spawn")
