"""From a dataset's cells to its tables: means, paired differences, verdicts and costs."""
