"""A study as steps: what each reads and writes, and whether its stored record still holds."""
