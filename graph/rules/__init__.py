"""What each family of languages adds to the resolver. A family's module names its class RULES."""
