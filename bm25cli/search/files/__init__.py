"""From PATHs to a snapshot of their files, and back from a passage to its text."""
