"""What is missing for a set of steps to run, and how to get it. It takes seconds, and changes nothing."""
