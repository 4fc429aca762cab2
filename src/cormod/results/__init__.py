"""A result, its folder, and its exports."""
