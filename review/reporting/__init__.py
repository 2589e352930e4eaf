"""A finished review in other forms: sentences, Markdown, SARIF and a webhook's message."""
