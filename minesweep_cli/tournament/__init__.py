"""Plans a run, and has its batches played: here, in a pool of processes, or on a cluster."""
