"""What is particular to Protobuf."""
