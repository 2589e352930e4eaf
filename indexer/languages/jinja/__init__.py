"""What is particular to Jinja and Django templates."""
