"""The programs that people would use instead of warpline, timed on the same inputs."""
