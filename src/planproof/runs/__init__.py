"""The journal, the lock and the files of a run."""
