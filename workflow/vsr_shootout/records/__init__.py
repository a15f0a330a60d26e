"""What the stages hand to each other: the shapes of the JSON files in a results folder, and their storage."""
