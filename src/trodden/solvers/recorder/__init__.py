"""Makes a tasklet of what a person does once in a window."""
