"""How often the answers are right. These figures do not depend on the machine."""
