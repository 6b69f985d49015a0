"""Benchmarks of Quern against its peers. Start them with bench/run."""
