"""Finding each sentence's translation among others."""
