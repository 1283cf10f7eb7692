"""Pure: words, values, and how a sentence matches what a page says."""
