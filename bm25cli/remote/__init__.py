"""Pushing to an OpenSearch cluster, and searching it. It needs the extra `remote`."""
