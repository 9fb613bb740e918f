"""Results as terminal text, Markdown, CSV, JSON and HTML."""
