"""What only log records have: times, levels, groups and histograms."""
