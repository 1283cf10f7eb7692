"""Language models, through pydantic-ai. Nothing here is imported unless a model is named."""
