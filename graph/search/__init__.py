"""Find the code that a task or a question in plain words is about."""
