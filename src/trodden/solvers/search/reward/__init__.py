"""Pure: the progress reward, and Seek and Judge."""
