"""The services and programs that can run a task, and the choice between them."""
