"""The only code that knows Playwright and CDP."""
