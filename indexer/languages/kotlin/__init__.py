"""What is particular to Kotlin."""
