"""One module a job family. Each has BENCHMARKS, a list of functions that return a Table."""
