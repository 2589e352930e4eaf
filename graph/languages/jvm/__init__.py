"""What Java and Kotlin share: packages, projects and library types."""
