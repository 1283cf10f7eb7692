"""The ways of doing a task. Each proposes stages; one performer carries them out."""
