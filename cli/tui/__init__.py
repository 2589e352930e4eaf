"""The Textual screens. They show what the layers below answer, and decide nothing."""
