"""What is particular to Thymeleaf."""
