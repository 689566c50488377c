"""A report from stored trials: statistics, then figures and tables, then templates. It never trains."""
