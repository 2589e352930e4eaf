"""Replay changes whose defects are known, and measure how many a reviewer finds."""
