"""The bundled policies and evaluators."""
