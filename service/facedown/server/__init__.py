"""The doors by which calls reach the host, and the process that keeps them open."""
