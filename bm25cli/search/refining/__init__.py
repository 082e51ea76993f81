"""The second stage of ranking, which only adds to the scores of the best passages."""
