"""A regular package, or the module `perf` that comes with linux-perf would hide it."""
